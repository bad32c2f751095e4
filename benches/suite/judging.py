"""Proofs with the judge, beside the same model in `transformers`."""

import json
import re
import subprocess

from .bench import Bench, agree
from .importing import WORDNET

PAIRS = 1000
# The peer gets its pairs sorted by length, its best batch size, and no charge for starting.
PEER = """
import json, sys, time, torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
name = "cross-encoder/nli-deberta-v3-xsmall"
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForSequenceClassification.from_pretrained(name).eval()
pairs, runs = sorted(json.load(sys.stdin), key=lambda pair: len("".join(pair))), []
for size in (8, 16, 32):
    start, accepted = time.perf_counter(), 0
    with torch.inference_mode():
        for at in range(0, len(pairs), size):
            batch = tokenizer(pairs[at : at + size], padding=True, return_tensors="pt")
            odds = model(**batch).logits.softmax(-1)[:, model.config.label2id["entailment"]]
            accepted += int((odds > 0.5).sum())
    runs.append(time.perf_counter() - start)
print(json.dumps([min(runs), accepted]))
"""


def run(bench: Bench) -> None:
    if bench.judged is None or bench.torch is None:
        print("--judged names the pairs to time, and --torch a Python that has transformers")
        return
    parsed = re.split(r"(?m)^(?=# pair = )", bench.output("rte", "parse", bench.judged))[1:][:PAIRS]
    (pairs := bench.work / "judged.conllu").write_text("".join(parsed))
    texts = [
        [" ".join(re.findall(r"# text = (.*)", side)) for side in pair.split("# side = hypothesis")]
        for pair in parsed
    ]
    peer = subprocess.check_output([bench.torch, "-c", PEER], input=json.dumps(texts), text=True)
    theirs, accepted = json.loads(peer)
    bench.time("import", store := bench.fresh(), "english")
    bench.time("import", store, "wordnet", WORDNET)
    command = ["rte", "eval", str(store), str(pairs), "--judge", "--with"]
    alone = json.loads(bench.output(*command, "judge", "--json"))["confusion"].values()
    agree("the pairs accepted", sum(row.get("entailment", 0) for row in alone), accepted)
    for job, method in (("The judge alone", "judge"), ("Proofs with the judge", "prove")):
        ours = min(bench.time(*command, method) for _ in range(2))
        name = "transformers, in Python,"
        bench.report.faster(f"{job}, {len(texts):,} pairs", ours, name, theirs, 2)
