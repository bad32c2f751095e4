"""What the calls on rules and facts give. Their fields are those of the command's JSON."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypeVar

from ._display import Outline, Outlined, Results, outlines

T = TypeVar("T")
Json: TypeAlias = dict[str, Any]


def built(kind: Callable[..., T], fields: Json, **parts: Callable[[Any], Any]) -> T:
    """`parts` has the maker of each field that holds results of its own, one or a list."""

    def value(name: str, held: Any) -> Any:
        if isinstance(held, list):
            return tuple(value(name, item) for item in held)
        return parts[name](held) if name in parts and held is not None else held

    return kind(**{name: value(name, held) for name, held in fields.items()})


class Rule(NamedTuple):
    """A rule that `find` found. Its sides are in notation."""

    antecedent: str
    consequent: str
    score: float
    layer: str
    count: int | None  # type: ignore[assignment]


@dataclass(frozen=True)
class Reason(Outlined):
    """A rule that was applied."""

    rule: str
    layer: str
    score: float

    @staticmethod
    def _of(fields: Json) -> "Reason":
        return Reason(**fields)

    def _outline(self) -> Outline:
        return Outline(f"by {self.rule}  ({self.score:.3f} in {self.layer})")


@dataclass(frozen=True)
class Evidence(Outlined):
    """Why a conclusion holds."""

    rule: str
    """The best rule that gives it, or the first of its chain."""
    total: int | None
    """The sum of the counts in that rule's group; None in an imported layer."""
    bindings: dict[str, str]
    """The word of each variable."""
    chain: tuple[Reason, ...]
    """The rules of a chain, or those that a derived rule was made of."""

    def _outline(self) -> Outline:
        words = ", ".join(f"{variable} = {word}" for variable, word in self.bindings.items())
        return Outline(f"by {self.rule}" + f"  with {words}" * bool(words), outlines(self.chain))


def evidence_of(text: str) -> Evidence:
    fields = json.loads(text)
    return built(Evidence, fields | {"bindings": dict(fields["bindings"])}, chain=Reason._of)


@dataclass(frozen=True)
class Fact(Outlined):
    """A fact that an answer rests on. It is in a layer, or else derived."""

    clause: str
    score: float
    layer: str | None = None
    by: "Derivation | None" = None

    @staticmethod
    def _of(fields: Json) -> "Fact":
        return built(Fact, fields, by=Derivation._of)

    def _outline(self) -> Outline:
        place = f"in {self.layer}" if self.layer else "derived"
        return Outline(f"{self.clause}  ({self.score:.3f} {place})", outlines([self.by]))


@dataclass(frozen=True)
class Derivation(Reason):
    """A rule, and the facts that fit its premises."""

    facts: tuple[Fact, ...]

    @staticmethod
    def _of(fields: Json) -> "Derivation":
        return built(Derivation, fields, facts=Fact._of)

    def _outline(self) -> Outline:
        return super()._outline()._replace(below=outlines(self.facts))


@dataclass(frozen=True)
class Answer(Outlined):
    """An answer to a pattern."""

    COLUMNS: ClassVar = "score", "answer", "evidence"

    answer: str
    """The variable's word; with several variables the whole clause, and with none `yes`."""
    score: float
    fact: Fact | None = field(default=None, repr=False)
    """With `explain=True`, the stored fact that gives it, if one does."""
    rules: tuple[Derivation, ...] = field(default=(), repr=False)
    """With `explain=True`, the best rules that give it."""

    @property
    def evidence(self) -> tuple[Fact | Derivation, ...]:
        """The fact and the rules together."""
        return (self.fact, *self.rules) if self.fact else self.rules

    @staticmethod
    def _of(fields: Json) -> "Answer":
        return built(Answer, fields, fact=Fact._of, rules=Derivation._of)

    def _outline(self) -> Outline:
        return Outline(f"{self.score:.3f}  {self.answer}", outlines(self.evidence))


class Edge(NamedTuple):
    """One clause of a graph leads to another."""

    source: str
    target: str
    score: float


@dataclass(frozen=True)
class Graph:
    """What follows from a clause, or why a pattern has its answers."""

    nodes: list[str]
    edges: Results[Edge]
    dot: str = field(repr=False)
    """For Graphviz."""
    mermaid: str = field(repr=False)

    @staticmethod
    def _of(fields: Json) -> "Graph":
        edges = Results(map(Edge._make, fields["edges"]))
        return Graph(fields["nodes"], edges, fields["dot"], fields["mermaid"])

    def __str__(self) -> str:
        return str(self.edges)

    def _repr_html_(self) -> str | None:
        return self.edges._repr_html_()
