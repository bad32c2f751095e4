"""What each part of a `Reader` stands on: an open store, and a parser."""

import json
import os
from typing import Any, TypeVar

from . import _native
from ._arguments import StrPath
from ._judge import Judging, judge_of
from ._sources import USUAL_PARSER, to_json
from .errors import ArgumentError, OptionError

Self = TypeVar("Self", bound="Handle")


class _Closed:
    """Stands in for a compiled object, so that no call need ask whether it is still there."""

    def __getattr__(self, name: str) -> Any:
        raise ArgumentError("it is closed; open the store again")


CLOSED: Any = _Closed()


class Handle:
    def __init__(
        self, path: StrPath, *, parser_model: str = USUAL_PARSER, words: StrPath | None = None
    ) -> None:
        self.path = os.path.abspath(path)
        self._reader = _native.Reader(self.path)
        self._language: dict[str, Any] = {
            "model": parser_model,
            "words": words and os.path.abspath(words),
        }
        # By the id of the process, as a fork must not talk to its parent's.
        self._parsers: dict[int, _native.Parser] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path,), {"_language": self._language}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.path!r})"

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the store's files, and ends the parser's processes."""
        self._reader = CLOSED
        self._parsers.clear()

    def refresh(self) -> bool:
        """Moves to the store's latest generation, and says whether that is a new one."""
        before = self._reader
        # Asking again undoes any step back from a generation that another thread has just moved to.
        while newer := self._reader.newer():
            self._reader = newer
        return self._reader is not before

    def stats(self) -> dict[str, Any]:
        """What `entaildb stats --json` prints."""
        return dict(json.loads(self._reader.stats()))

    def _parser(self) -> _native.Parser:
        if os.getpid() not in self._parsers:
            self._parsers.setdefault(os.getpid(), _native.Parser(to_json(**self._language)))
        return self._parsers[os.getpid()]

    def _setting(
        self, judge: Judging = False, min_score: float | None = None, budget: int | None = None
    ) -> _native.Setting:
        return self._reader.setting(self._parser(), judge_of(judge), min_score, budget)

    def _require_documents(self, instead: str) -> None:
        if not self._reader.has_documents():
            raise OptionError(
                f"the store has no documents; import_documents adds some, and {instead}= reads a "
                "text in their place"
            )
