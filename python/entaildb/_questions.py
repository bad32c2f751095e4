"""Asking facts and documents."""

import json
import os
import re
import warnings
from collections.abc import Iterable
from typing import Any, Literal

from . import _native, _tables
from ._arguments import Source, StrPath, Text, items_of, sentence_of, text_source
from ._display import Results
from ._judge import Judging
from ._lookups import Clause, Lookups
from ._results import Answer, Graph
from ._sources import to_json
from ._tables import Table
from ._verdicts import Reply, Verification
from .errors import ArgumentError, OptionError

VARIABLE = re.compile(r"=\s*\?")
USUAL_TOP = 10


def ask_options(
    *,
    top: int = USUAL_TOP,
    new: bool = False,
    depth: int = 1,
    min_score: float | None = None,
    combine: Literal["max", "noisy-or"] = "max",
    explain: bool = False,
    memory: int | None = None,
    threads: int | None = None,
) -> str:
    return to_json(**locals())


def _is_pattern(question: Any) -> bool:
    return isinstance(question, str) and _native.is_pattern(question)


def _accepted(found: str, given: list[Any], is_one: bool, instead: Any) -> list[Any]:
    """One sentence that is refused is an error. Among many it gets `instead`, and a warning."""
    outcomes = json.loads(found)
    refused = [
        (str(it), one["Err"]) for it, one in zip(given, outcomes, strict=True) if "Err" in one
    ]
    if refused:
        sentence, cause = refused[0]
        if is_one:
            raise OptionError(cause)
        message = f"{len(refused)} of {len(given)} were refused, such as {sentence!r}: {cause}"
        warnings.warn(message, stacklevel=3)
    return [outcome.get("Ok", instead) for outcome in outcomes]


class Questions(Lookups):
    def _text_or_documents(self, text: Text | None) -> Source | None:
        if text is not None:
            return text_source(text)
        self._require_documents("text")
        return None

    def _require_facts(self) -> None:
        if not self._reader.has_facts():
            raise OptionError("the store has no facts; import_facts adds some")

    def ask(
        self,
        question: Text | Iterable[Text] | Table,
        *,
        text: Text | None = None,
        judge: Judging = False,
        **options: Any,
    ) -> Any:
        """Answers a question in words from the documents, or a pattern from the facts.

        `text` is a str, a Path or a Doc to read in place of the documents. The options are `top`
        and `min_score`, and for a pattern `new`, `depth`, `combine`, `explain`, `memory` and
        `threads`. Many questions give a list for each, and a table is passed to `ask_table`.
        """
        if _tables.is_table(question):
            return self.ask_table(question, text=text, judge=judge, **options)
        (questions, is_one), asking = items_of(question, "ask"), ask_options(**options)
        patterns = [it for it in questions if _is_pattern(it)]
        in_words = [it for it in questions if not _is_pattern(it)]
        sentences = [sentence_of(it, "ask", "query") for it in in_words]
        if any(isinstance(it, str) and _native.is_meant_as_notation(it) for it in in_words):
            raise ArgumentError("a pattern names its roles, as in `spouse(subj=ann, obj=?x)`")
        answers, replies = [], []
        if patterns:
            if text is not None:
                raise ArgumentError("a pattern is asked of facts; ask a text in words")
            self._require_facts()
            answers = json.loads(self._reader.ask(patterns, asking))
        if in_words:
            source, top = self._text_or_documents(text), options.get("top", USUAL_TOP)
            setting = self._setting(judge, options.get("min_score"))
            found = _native.ask(setting, sentences, source, top)
            replies = _accepted(found, in_words, is_one, [])
        of_facts = (Results(map(Answer._of, found)) for found in answers)
        of_text = (Results(map(Reply._of, found)) for found in replies)
        merged = [next(of_facts if _is_pattern(it) else of_text) for it in questions]
        return merged[0] if is_one else merged

    def ask_table(
        self, table: Table, *, text: Text | None = None, judge: Judging = False, **options: Any
    ) -> Table:
        """Answers a `question` or `clause` column, or `subject`, `relation` and `object`.

        In a triple, a null or `?` is what is asked for. The pyarrow table has `row`, which counts
        the input's from 0, `answer` and `score`. With `explain=True` patterns have `why`, and
        questions in words always have `phrase`, `file`, `line` and `sentence`.
        """
        columns = _tables.Columns(table, "ask_table", ["question"], ["clause"], _tables.TRIPLE)
        if columns.names == ["question"] and (text is not None or self._reader.has_documents()):
            asked = {row: it for row, it in enumerate(columns.to_lists()[0]) if it and it.strip()}
            found = self.ask(asked.values(), text=text, judge=judge, **options)
            types = {"answer": "string", "score": "double", "phrase": "string", "file": "string"}
            rows = zip(asked, found, strict=True)
            return _tables.tabulate(rows, **types, line="int64", sentence="string")
        self._require_facts()
        rows_asked = columns, columns.positions, _tables.rows_in(table)
        return _tables.table_of(self._reader.ask_table(rows_asked, ask_options(**options)))

    def verify(
        self, claim: Text | Iterable[Text], *, text: Text | None = None, judge: Judging = False
    ) -> Any:
        """Checks a claim against the documents, or against a str, a Path or a Doc in their place.

        It gives a `Verification`, and for many claims a list of them.
        """
        claims, is_one = items_of(claim, "verify")
        sentences = [sentence_of(it, "verify", "ask") for it in claims]
        source = self._text_or_documents(text)
        outcomes = _native.verify(self._setting(judge), sentences, source)
        found = _accepted(outcomes, claims, is_one, {"answer": "unknown"})
        checked = Results(
            Verification._of(fields | {"claim": str(it)})
            for it, fields in zip(claims, found, strict=True)
        )
        return checked[0] if is_one else checked

    def infer(self, *, out: StrPath | None = None, **options: Any) -> Any:
        """Every new fact that follows from the store's, with the options of `ask` for a pattern.

        The pyarrow table has `clause`, `score`, `subject`, `relation` and `object`, and with
        `explain=True` also `why`. With `out` it writes that file, and gives the number of facts.
        """
        if "top" in options:
            raise ArgumentError("infer gives all that follows; ask takes `top`")
        self._require_facts()
        if out is not None:
            return self._reader.infer_to(os.fspath(out), ask_options(**options))
        return _tables.table_of(self._reader.infer_table(ask_options(**options)))

    def graph(self, clause: str | Clause | Iterable[str | Clause], **options: Any) -> Any:
        """What follows from a clause in `depth` steps, by default 2, with the options of `query`.

        Of a pattern with variables, or with `explain=True`, it draws the rules and facts behind the
        answers, with the options of `ask`. It gives a `Graph`, and for many clauses a list of them.
        """

        def graph(one: str | Clause) -> Graph:
            if isinstance(one, str) and (options.get("explain") or VARIABLE.search(one)):
                self._require_facts()
                return Graph._of(
                    json.loads(self._reader.graph_of_answers(one, ask_options(**options)))
                )
            return self._graph_of_clause(one, **options)

        listed, is_one = items_of(clause, "graph")
        return graph(listed[0]) if is_one else [graph(one) for one in listed]
