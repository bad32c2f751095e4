"""Judging sentences by each other."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from . import _native, _tables
from ._arguments import Text, is_doc, items_of, sentence_of, text_source
from ._display import Results
from ._handle import Handle
from ._judge import Judging
from ._lookups import Clause
from ._results import Json, built
from ._verdicts import Abridgement, Proof, SameEvent, Sentence, Support
from .errors import ArgumentError


class Pairs:
    """The premises and hypotheses of a call, in any of the ways in which they may be given."""

    def __init__(self, call: str, premise: Any, hypothesis: Any) -> None:
        self.call, self.is_one = call, False
        if hypothesis is not None:
            premises, has_one_premise = items_of(premise, call)
            hypotheses, has_one_hypothesis = items_of(hypothesis, call)
            self.is_one = has_one_premise and has_one_hypothesis
            premises = premises * len(hypotheses) if has_one_premise else premises
            hypotheses = hypotheses * len(premises) if has_one_hypothesis else hypotheses
        elif _tables.is_table(premise):
            premises, hypotheses = _tables.Columns(
                premise, call, ["premise", "hypothesis"]
            ).to_lists()
        else:
            pairs, _ = items_of(premise, call)
            if not all(type(pair) in (tuple, list) and len(pair) == 2 for pair in pairs):
                raise ArgumentError(f"{call} takes a premise and a hypothesis, or a list of pairs")
            premises, hypotheses = ([pair[side] for pair in pairs] for side in (0, 1))
        if len(premises) != len(hypotheses):
            counts = f"{len(premises)} premises and {len(hypotheses)} hypotheses"
            raise ArgumentError(f"{call} got {counts}")
        self.sides = list(zip(premises, hypotheses, strict=True))

    def sentences(self) -> list[tuple[Any, Any]]:
        call, instead = self.call, "score with two clauses"
        return [
            (sentence_of(a, call, instead), sentence_of(b, call, instead)) for a, b in self.sides
        ]

    def results(self, found: str, build: Callable[[Json], Any]) -> Any:
        results = Results(map(build, json.loads(found)))
        return results[0] if self.is_one else results


class Sentences(Handle):
    def prove(
        self,
        premise: Any,
        hypothesis: Text | Iterable[Text] | None = None,
        *,
        judge: Judging = False,
        budget: int | None = None,
    ) -> Any:
        """Proves that a text entails or contradicts a hypothesis, and gives a `Proof`.

        Either may be many, and the first alone may be a list of pairs, or a table with `premise`
        and `hypothesis`. That gives a list. `budget` is how many costly matches may be looked up.
        """
        pairs = Pairs("prove", premise, hypothesis)
        sentences = pairs.sentences()
        return pairs.results(
            _native.prove(self._setting(judge, None, budget), sentences), Proof._of
        )

    def _is_clause(self, side: Any) -> bool:
        if not isinstance(side, str):
            return isinstance(side, Clause)
        is_head = len(side.split()) == 1 or self._reader.knows_head(side)
        return is_head or _native.is_meant_as_notation(side)

    def score(
        self,
        premise: Any,
        hypothesis: Any = None,
        *,
        text: bool | None = None,
        judge: Judging = False,
        budget: int | None = None,
    ) -> Any:
        """How strongly one clause or sentence entails another, as a `Support`.

        It takes many as `prove` does. Unless `text` says which they are, they are clauses if all
        are notation, `Clause`s or heads, and else sentences.
        """
        pairs = Pairs("score", premise, hypothesis)
        sides = [side for pair in pairs.sides for side in pair]
        if not all(map(self._is_clause, sides)) if text is None else text:
            sentences = pairs.sentences()
            found = _native.score_text(self._setting(judge, None, budget), sentences)
        elif judge or any(map(is_doc, sides)):
            raise ArgumentError("the judge and spaCy's Docs are for sentences; give text=True")
        else:
            found = _native.score(self._setting(budget=budget), pairs.sides)
        return pairs.results(found, Support._of)

    def summarize(self, text: Text | Iterable[Text], *, min_score: float | None = None) -> Any:
        """Leaves out the sentences that follow from the rest, of a str, a Path or a Doc.

        It gives an `Abridgement`, and for many texts a list of them.
        """
        texts, is_one = items_of(text, "summarize")
        found = _native.summarize(self._setting(min_score=min_score), list(map(text_source, texts)))
        each = [Abridgement(built(Sentence, it) for it in one) for one in json.loads(found)]
        return each[0] if is_one else each

    def corefer(self, text: Text | Iterable[Text], *, min_score: float | None = None) -> Any:
        """The clauses that tell of the same event, in a str, a Path or a Doc.

        It gives a list of `SameEvent`s, and for many texts a list for each.
        """
        texts, is_one = items_of(text, "corefer")
        found = _native.corefer(self._setting(min_score=min_score), list(map(text_source, texts)))
        each = [Results(map(SameEvent._of, one)) for one in json.loads(found)]
        return each[0] if is_one else each
