"""What the calls on sentences give. Their fields are those of the command's JSON."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeAlias

from ._display import Outline, Outlined, Results, outlines
from ._native import escaped
from ._results import Json, Reason, built

Entailment: TypeAlias = Literal["entailment", "contradiction", "unknown"]


def _by_the_judge(probability: float | None) -> list[Outline]:
    return [] if probability is None else [Outline(f"by the judge  ({probability:.3f})")]


def _quoted(file: str | None, line: int | None, sentence: str) -> Outline:
    return Outline(f"from {file}:{line}  {sentence}" if file else f"from {sentence}")


@dataclass(frozen=True)
class Step(Outlined):
    """That a phrase of the text entails one of the hypothesis, or if `backward` the reverse."""

    source: str | None
    """None if nothing supports the other. The JSON calls it `from`."""
    target: str | None
    """None if the first is left out, although it matters. The JSON calls it `to`."""
    backward: bool
    cost: float
    rules: tuple[Reason, ...]
    steps: tuple["Step", ...]
    judged: float | None = None
    """The judge's probability, if the step is the judge's."""

    @staticmethod
    def _of(fields: Json) -> "Step":
        fields["source"], fields["target"] = fields.pop("from"), fields.pop("to")
        return built(Step, fields, rules=Reason._of, steps=Step._of)

    def _outline(self) -> Outline:
        source, target = self.source or "(nothing)", self.target or "(left out)"
        claim = f"{target} <= {source}" if self.backward else f"{source} => {target}"
        below = outlines(self.rules) + _by_the_judge(self.judged) + outlines(self.steps)
        return Outline(claim, below)


@dataclass(frozen=True)
class Proof(Outlined):
    """What a text says of a hypothesis. It is true only for entailment."""

    COLUMNS: ClassVar = "answer", "cost", "why"

    answer: Entailment
    cost: float
    obstacles: tuple[str, ...] = field(repr=False)
    """If the answer is unknown, what stood in the way."""
    steps: tuple[Step, ...] = field(repr=False)
    """If the answer is unknown, those of the best attempt."""
    events: tuple[tuple[str, str], ...] = field(repr=False)
    """Each event of the text, and whether the text says that it happened."""

    @property
    def why(self) -> tuple[Step, ...] | str:
        """The steps, or if the answer is unknown the obstacles."""
        return "; ".join(self.obstacles) if self.answer == "unknown" else self.steps

    def __bool__(self) -> bool:
        return self.answer == "entailment"

    @staticmethod
    def _of(fields: Json) -> "Proof":
        return built(Proof, fields, steps=Step._of)

    def _outline(self) -> Outline:
        obstacles = [Outline(f"in the way: {obstacle}") for obstacle in self.obstacles]
        return Outline(f"{self.answer}  cost {self.cost:.2f}", obstacles + outlines(self.steps))


@dataclass(frozen=True)
class Support(Outlined):
    """How strongly a premise entails a hypothesis, from 0 to 1."""

    COLUMNS: ClassVar = "score", "judged", "chain"

    score: float
    chain: tuple[Reason, ...] = field(repr=False)
    judged: float | None = field(default=None, repr=False)

    def __float__(self) -> float:
        return self.score

    def __bool__(self) -> bool:
        return self.score > 0

    @staticmethod
    def _of(fields: Json) -> "Support":
        return built(Support, fields, chain=Reason._of)

    def _outline(self) -> Outline:
        return Outline(f"{self.score:.3f}", outlines(self.chain) + _by_the_judge(self.judged))


@dataclass(frozen=True)
class Reply(Outlined):
    """An answer to a question in words."""

    COLUMNS: ClassVar = "phrase", "file", "line", "sentence", "judged", "by"

    answer: str
    phrase: str
    """The answer with all that the sentence says of it."""
    score: float
    sentence: str = field(repr=False)
    clause: str = field(repr=False)
    by: Reason | None = field(repr=False)
    file: str | None = None
    line: int | None = None
    according_to: str | None = field(default=None, repr=False)
    judged: float | None = field(default=None, repr=False)

    @staticmethod
    def _of(fields: Json) -> "Reply":
        return built(Reply, fields, by=Reason._of)

    def _outline(self) -> Outline:
        source = _quoted(self.file, self.line, self.sentence)
        return Outline(self.phrase, [source, *outlines([self.by]), *_by_the_judge(self.judged)])


@dataclass(frozen=True)
class Source(Outlined):
    """A sentence that decides a claim."""

    file: str
    line: int
    sentence: str
    proof: Proof

    @staticmethod
    def _of(fields: Json) -> "Source":
        return built(Source, fields, proof=Proof._of)

    def _outline(self) -> Outline:
        proof = self.proof._outline()
        return proof._replace(below=[_quoted(self.file, self.line, self.sentence), *proof.below])


@dataclass(frozen=True)
class Verification(Outlined):
    """What documents say of a claim. It is true only for entailment."""

    COLUMNS: ClassVar = "answer", "claim", "file", "line", "sentence"

    claim: str
    answer: Entailment
    """Unknown also if the sources disagree."""
    file: str | None = None
    line: int | None = None
    sentence: str | None = field(default=None, repr=False)
    """The one that decides the claim. If the sources disagree, the one in favour."""
    proof: Proof | None = field(default=None, repr=False)
    against: Source | None = field(default=None, repr=False)
    """If the sources disagree, the one that contradicts the claim."""

    def __bool__(self) -> bool:
        return self.answer == "entailment"

    @staticmethod
    def _of(fields: Json) -> "Verification":
        return built(Verification, fields, proof=Proof._of, against=Source._of)

    def _outline(self) -> Outline:
        if self.proof is None:
            return Outline(self.answer)
        source = Source(self.file or "", self.line or 0, self.sentence or "", self.proof)
        if self.against is None:
            return source._outline()
        return Outline("unknown: the sources disagree", outlines([source, self.against]))


@dataclass(frozen=True)
class Sentence:
    """A sentence of a text that was summarized."""

    COLUMNS: ClassVar = "number", "kept", "sentence", "follows_from"

    number: int
    sentence: str
    kept: bool
    follows_from: tuple[int, ...]


class Abridgement(Results[Sentence]):
    """All the sentences of a text. It prints those that are kept."""

    @property
    def text(self) -> str:
        return " ".join(sentence.sentence for sentence in self if sentence.kept)

    def __str__(self) -> str:
        return escaped(self.text)


@dataclass(frozen=True)
class Mention:
    """A clause, with its sentence and that sentence's number."""

    number: int
    sentence: str
    clause: str

    def __str__(self) -> str:
        return f"sentence {self.number}: {self.clause}"


@dataclass(frozen=True)
class SameEvent:
    """Two clauses that tell of one event."""

    COLUMNS: ClassVar = "first", "second", "by"

    first: Mention
    second: Mention
    by: Reason | None

    @staticmethod
    def _of(fields: Json) -> "SameEvent":
        mentions = {side: Mention(**fields[side]) for side in ("first", "second")}
        return built(SameEvent, fields | mentions, by=Reason._of)


@dataclass(frozen=True)
class Prediction(Outlined):
    """A trained model's label for a pair. It is true only for a kind of entailment."""

    COLUMNS: ClassVar = "label", "probability", "proof"

    label: str
    probabilities: dict[str, float]
    features: tuple[tuple[str, float], ...] = field(repr=False)
    """The strongest, each with how far it pushes toward the label."""
    proof: Proof = field(repr=False)

    @property
    def probability(self) -> float:
        return self.probabilities[self.label]

    def __bool__(self) -> bool:
        return self.label in ("entailment", "forward", "bidirectional")

    @staticmethod
    def _of(fields: Json) -> "Prediction":
        return built(Prediction, fields, proof=Proof._of)

    def _outline(self) -> Outline:
        features = [Outline(f"{push:+.2f}  {name}") for name, push in self.features]
        proof = Outline("the prover", outlines([self.proof]))
        return Outline(f"{self.label}  {self.probability:.3f}", [*features, proof])


@dataclass(frozen=True)
class Evaluation:
    """How well some labelled pairs were told apart. Precision, recall and F1 are of entailment."""

    pairs: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    confusion: dict[str, dict[str, int]] = field(repr=False)
    """By the label, and then by the answer."""
    decided: tuple[float, float] | None = field(default=None, repr=False)
    """The prover's precision and recall over entailment and contradiction."""
    area: float | None = field(default=None, repr=False)
    """For scores, that under the precision-recall steps from precision 0.5."""
    baseline: "Evaluation | None" = field(default=None, repr=False)
    """For a model, the figures of word overlap."""

    @staticmethod
    def _of(fields: Json) -> "Evaluation":
        return built(Evaluation, fields, baseline=Evaluation._of)


@dataclass(frozen=True)
class Hit:
    """A sentence that `search` found."""

    COLUMNS: ClassVar = "score", "file", "line", "sentence"

    score: float
    sentence: str
    file: str | None = None
    line: int | None = None
