"""Ranks a graph's test triples with PyClause, in a process of its own, and prints what it took."""

import json
import re
import sys
import time
from pathlib import Path

from c_clause import Loader, RankingHandler
from clause import Options

folder, combine, threads, out = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), Path(sys.argv[4])
options = Options()
options.set("loader.num_threads", threads)
options.set("loader.load_zero_rules", False)
options.set("ranking_handler.num_threads", threads)
if combine == "noisy-or":
    options.set("ranking_handler.aggregation_function", "noisyor")
    options.set("ranking_handler.num_top_rules", 5)
    options.set("ranking_handler.disc_at_least", -1)

start = time.perf_counter()
loader = Loader(options=options.get("loader"))
loader.load_data(*(str(folder / f"{part}.tsv") for part in ("train", "valid", "test")))
loader.load_rules(rules=str(folder / "anyburl.txt"))
loaded = time.perf_counter()
ranker = RankingHandler(options=options.get("ranking_handler"))
ranker.calculate_ranking(loader=loader)
figures = {
    "reading": loaded - start,
    "ranking": time.perf_counter() - loaded,
    "memory": int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024,
}
rankings = {
    side: {
        f"{relation}\t{given}": [answer for answer, _ in answers]
        for relation, by_entity in ranker.get_ranking(direction=side, as_string=True).items()
        for given, answers in by_entity.items()
    }
    for side in ("head", "tail")
}
out.write_text(json.dumps({**figures, "rankings": rankings}))
