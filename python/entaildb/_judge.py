"""The neural model that a proof can turn to."""

import functools
import os
import sys
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from . import _native
from ._arguments import StrPath


class Odds(NamedTuple):
    """What the model alone makes of a pair. The rest of the probability is for neither."""

    entailment: float
    contradiction: float


class Judge:
    """A model from a folder, or by its name on huggingface.co, which is downloaded once."""

    def __init__(self, model: StrPath = _native.USUAL_JUDGE) -> None:
        self.model = os.fspath(model)
        self._judge = _native.Judge(self.model, self._announce)

    def _announce(self, size: int, folder: StrPath) -> None:
        message = f"downloading the judge {self.model}, {size / 1e6:.0f} MB, to {folder}"
        print(message, file=sys.stderr)

    def __repr__(self) -> str:
        return f"Judge({self.model!r})"

    def __reduce__(self) -> tuple[type["Judge"], tuple[str]]:
        return Judge, (self.model,)

    def odds(self, pairs: Iterable[tuple[str, str]]) -> list[Odds]:
        """For each premise and hypothesis, with no logic to check the model."""
        return [Odds(*odds) for odds in self._judge.odds([(str(a), str(b)) for a, b in pairs])]


# True stands for the usual model.
Judging: TypeAlias = bool | StrPath | Judge | None
_opened = functools.lru_cache(maxsize=1)(Judge)


def judge_of(judge: Judging) -> _native.Judge | None:
    if judge is None or judge is False:
        return None
    if isinstance(judge, Judge):
        return judge._judge
    return _opened(_native.USUAL_JUDGE if judge is True else os.fspath(judge))._judge
