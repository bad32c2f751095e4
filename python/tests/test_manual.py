"""The docs' examples and the notebook run as they stand."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [
    page.relative_to(ROOT)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if re.search("```(console|python)", page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_a_pages_examples_print_what_it_shows(page, program):
    path = f"{program.parent}:{os.environ['PATH']}"
    call = [sys.executable, ROOT / "tools/manual.py", ROOT / page]
    subprocess.run(call, env=os.environ | {"PATH": path}, check=True)


def test_the_notebook_shows_what_it_was_saved_with():
    def shown(notebook):
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        return [output.data["text/html"] for output in outputs if "data" in output]

    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    saved = shown(notebook)
    nbclient.execute(notebook)
    assert saved and shown(notebook) == saved


def test_the_package_has_the_command(store):
    def run(*arguments):
        call = [sys.executable, "-m", "entaildb", *arguments]
        return subprocess.run(call, capture_output=True, text=True)

    assert "sleep(subj=Kim)" in run("query", "db", "--text", "Kim snores.").stdout
    assert [run(*call).returncode for call in (["stats", "db"], ["stats", "no"], ["no"])] == [
        0,
        1,
        2,
    ]
