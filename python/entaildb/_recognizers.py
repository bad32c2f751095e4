"""Trained recognisers of entailment, as `entaildb rte` has them."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from . import _native
from ._arguments import StrPath, Text, items_of, text_source
from ._display import Results
from ._handle import Handle
from ._judge import Judging
from ._sentences import Pairs
from ._sources import pair_sources, to_json
from ._verdicts import Evaluation, Hit, Prediction


class Model:
    """A recogniser from its file, which `Reader.train` or `entaildb rte train` has made."""

    cross_validation: Evaluation | None = None
    """If it was just trained with `folds`."""
    ablations: Sequence[dict[str, Any]] = ()
    """If it was just trained with `ablate`: the figures without each `group` of features."""

    def __init__(self, path: StrPath | _native.Model) -> None:
        self._model = path if isinstance(path, _native.Model) else _native.Model(os.fspath(path))

    def save(self, path: StrPath) -> None:
        """Replaces no file but a model's."""
        self._model.save(os.fspath(path))


def _opened(model: Model | StrPath) -> _native.Model:
    return (model if isinstance(model, Model) else Model(model))._model


def reading_options(
    *,
    encoding: str | None = None,
    hypothesis_first: bool | None = None,
    label_names: Sequence[str] = (),
) -> str:
    return to_json(**locals())


class Recognizers(Handle):
    def train(
        self,
        pairs: Any,
        *,
        system: Literal["fbk", "ibm", "prover", "all"] = "all",
        optimise: Literal["accuracy", "f1"] = "accuracy",
        labels: Literal[2, 3, 5] | None = None,
        folds: int | None = None,
        ablate: bool = False,
        lesk_filter: bool = False,
        corpus: StrPath | None = None,
        sentiment: StrPath | None = None,
        judge: Judging = False,
        **reading: Any,
    ) -> Model:
        """Learns from files of pairs, a table, or tuples of premise, hypothesis and label.

        Pairs with no label are left out. `reading` has `encoding`, `hypothesis_first` and
        `label_names`, which says what the labels 0, 1 and so on stand for.
        """
        options = to_json(
            system=system,
            optimise=optimise,
            labels=labels,
            folds=folds,
            ablate=ablate,
            lesk_filter=lesk_filter,
            corpus=corpus,
            sentiment=sentiment,
        )
        sources = pair_sources(pairs)
        trained, figures = _native.train(
            self._setting(judge), sources, reading_options(**reading), options
        )
        model, training = Model(trained), json.loads(figures)
        model.ablations = training["ablations"]
        if training["cross_validation"]:
            model.cross_validation = Evaluation._of(training["cross_validation"])
        return model

    def evaluate(
        self,
        pairs: Any,
        *,
        model: Model | StrPath | None = None,
        method: Literal["prove", "score", "judge"] = "prove",
        judge: Judging = False,
        **reading: Any,
    ) -> Evaluation:
        """Measures a model on pairs as `train` takes them, or with no model a `method` alone."""
        setting, sources = self._setting(judge), pair_sources(pairs)
        opened = None if model is None else _opened(model)
        found = _native.evaluate(
            setting, sources, reading_options(**reading), opened, json.dumps(method)
        )
        return Evaluation._of(json.loads(found))

    def predict(
        self,
        premise: Any,
        hypothesis: Text | Iterable[Text] | None = None,
        *,
        model: Model | StrPath,
        judge: Judging = False,
    ) -> Any:
        """A model's `Prediction` for a pair. It takes many as `prove` does."""
        pairs = Pairs("predict", premise, hypothesis)
        sentences = pairs.sentences()
        found = _native.predict(self._setting(judge), _opened(model), sentences)
        return pairs.results(found, Prediction._of)

    def search(
        self,
        hypothesis: Text | Iterable[Text],
        *,
        text: Text | None = None,
        model: Model | StrPath | None = None,
        candidates: int = 100,
        top: int = 10,
        judge: Judging = False,
    ) -> Any:
        """The `Hit`s that entail a hypothesis, in the documents or in a str, a Path or a Doc.

        With no model the prover decides. Many hypotheses give a list for each.
        """
        hypotheses, is_one = items_of(hypothesis, "search")
        if text is None:
            self._require_documents("text")
        setting, source = self._setting(judge), None if text is None else text_source(text)
        opened, each = None if model is None else _opened(model), []
        for one in hypotheses:
            found = json.loads(_native.search(setting, str(one), source, opened, candidates))
            each.append(Results(Hit(**hit) for hit in found[: top or None]))
        return each[0] if is_one else each
