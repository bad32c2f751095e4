"""Questions on stored documents, beside trying every sentence and beside a tenth of the text."""

import random
import re

from .bench import Bench
from .importing import WORDNET
from .report import duration

QUESTIONS = 100


def run(bench: Bench) -> None:
    if bench.documents is None:
        print("--documents names a large text, as CoNLL-U")
        return
    trees = bench.documents.read_text().split("\n\n")
    tenth = "\n\n".join(trees[: len(trees) // 10]) + "\n\n"
    (small := bench.work / "tenth.conllu").write_text(tenth)
    # A name and a verb in the past open many a short sentence, and "who" then asks for the name.
    asked = re.findall(r"(?m)^# text = [A-Z]\w+ (?:[A-Z]\w+ )?(\w+ed [\w ]{8,60})[.,]", tenth)
    drawn = random.Random(1).sample(asked, min(QUESTIONS, len(asked)))
    (typed := bench.work / "questions.txt").write_text("".join(f"Who {it}?\n\n" for it in drawn))
    (questions := bench.work / "questions.conllu").write_text(bench.output("parse", typed))
    figures = []
    for text, in_full in ((small, []), (bench.documents, [bench.documents])):
        bench.time("import", store := bench.fresh(), "english")
        bench.time("import", store, "wordnet", WORDNET)
        print(f"Importing {text.name}: {duration(bench.time('import', store, 'documents', text))}")
        figures.append(bench.harness("documents", store, questions, *in_full))
    part, whole = figures
    print(f"{whole['answered']} of {whole['questions']} questions have an answer")
    job = f"A question on {len(trees):,} sentences"
    bench.report.faster(job, whole["stored"], "each tried", whole["in_full"], 100, peer=False)
    bench.report.within(job, whole["stored"], "a tenth of them", part["stored"], 2)
