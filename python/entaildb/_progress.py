"""The line that a long call keeps up to date, on a terminal or in a notebook."""

import sys
import time

WIDTH = 60
BAR_WIDTH = 30
SECONDS_BETWEEN_DRAWINGS = 0.5
# When the line was last drawn, while it stands.
_drawn: float | None = None


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


def show(task: str, done: int, total: int, seconds: int) -> None:
    global _drawn
    now = time.monotonic()
    if not _is_watched() or (_drawn is not None and now - _drawn < SECONDS_BETWEEN_DRAWINGS):
        return
    share = min(done / total, 1) if total else 0
    bar = f" [{'#' * round(share * BAR_WIDTH):{BAR_WIDTH}}] {share:.0%}" if total else ""
    print(f"\r{f'{task}{bar} {seconds} s':{WIDTH}}", end="", file=sys.stderr, flush=True)
    _drawn = now


def clear() -> None:
    global _drawn
    if _drawn is not None:
        print(f"\r{'':{WIDTH}}\r", end="", file=sys.stderr, flush=True)
    _drawn = None
