"""Runs the examples of some pages, and fails unless they print what the pages show.

Each page gets a new folder. A `console` block runs in a shell, with the `entaildb` on the path. A
`python` block runs in this Python, and must print the comments that end its `print` lines.
"""

import contextlib
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# A command, with any here-document, and then all that it prints.
COMMAND = re.compile(r"^\$ (.*<<'END'\n(?:.*\n)*?END\n|.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)


def outcomes(page: str) -> Iterator[tuple[str, str, str]]:
    """Each example, with what the page shows and what it prints."""
    names: dict[str, Any] = {}
    for language, block in BLOCK.findall(page):
        if language == "python":
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(block, names)
            yield block, "\n".join(re.findall(r"print\(.*\)  # (.*)", block)), printed.getvalue()
            continue
        for command, shown in COMMAND.findall(block):
            ran = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, check=True)
            yield command, shown, ran.stdout.decode()


def check(page: Path) -> None:
    text, start = page.read_text(), os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        shutil.copytree(EXAMPLES, "examples")
        results = list(outcomes(text))
        os.chdir(start)
    wrong = [
        f"{page}: {example}shows\n{shown}\nbut prints\n{printed}"
        for example, shown, printed in results
        if shown.rstrip() != printed.rstrip()
    ]
    if wrong or not results:
        sys.exit("\n".join(wrong) or f"{page} has no example")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        check(Path(name))
