"""`infer` beside DuckDB and Nemo, each from loaded facts to TSV; and appending facts."""

import random
from pathlib import Path

import duckdb
from nmo_python import NemoEngine, NemoOutputManager, load_string

from .bench import Bench, agree, timed

Atom = tuple[str, str, str]
# The columns that entaildb writes, from a table `new` of ids and scores.
COPY = """copy (select r.name || '(subj=' || s.name || ', obj=' || o.name || ')',
    score, s.name, r.name, o.name from new
    join names s on s.id = new.s join names r on r.id = new.r join names o on o.id = new.o)
    to '{}' (delimiter '\t', header true)"""
CLOSURE = """in(subj=?x, obj=?y)\twithin(subj=?x, obj=?y)\t1
within(subj=?x, obj=?y) & in(subj=?y, obj=?z)\twithin(subj=?x, obj=?z)\t1
"""


def loaded(triples: Path) -> duckdb.DuckDBPyConnection:
    """Words become ids, and each relation's rows lie together, which is DuckDB's best case."""
    database = duckdb.connect(config={"preserve_insertion_order": False})
    database.execute(f"""create table words as from read_csv('{triples}', delim='\t', header=false,
            columns={{'s': 'text', 'r': 'text', 'o': 'text'}});
        create table names as select (row_number() over ())::int id, name from
            (select s as name from words union select r from words union select o from words);
        create table facts as select s.id s, r.id r, o.id o from words join names s on s.name = s
            join names r on r.name = r join names o on o.name = o order by r.id""")
    return database


def amie_rules(path: Path) -> list[tuple[list[Atom], float]]:
    """Each rule's body and then its head."""
    rows = (line.split("\t") for line in path.read_text().splitlines() if "=>" in line)
    names = ((row[0].replace("=>", "").split(), float(row[3])) for row in rows)
    return [(list(zip(it[::3], it[1::3], it[2::3], strict=True)), score) for it, score in names]


def duckdb_round(database: duckdb.DuckDBPyConnection, amie: Path, out: Path) -> None:
    ids = dict(database.sql("select name, id from names").fetchall())
    database.execute("create or replace table derived (s int, r int, o int, score double)")
    for (*body, (subject, relation, obj)), score in amie_rules(amie):
        columns: dict[str, str] = {}
        conditions = []
        for table, (s, r, o) in enumerate(body):
            conditions.append(f"t{table}.r = {ids[r]}")
            for variable, column in ((s, f"t{table}.s"), (o, f"t{table}.o")):
                if columns.setdefault(variable, column) != column:
                    conditions.append(f"{columns[variable]} = {column}")
        tables = ", ".join(f"facts t{table}" for table in range(len(body)))
        database.execute(f"""insert into derived
            select distinct {columns[subject]}, {ids[relation]}, {columns[obj]}, {score}
            from {tables} where {" and ".join(conditions)}""")
    database.execute("""create or replace view new as select s, r, o, max(score) score
        from derived anti join facts using (s, r, o) group by all""")
    database.execute(COPY.format(out))


def duckdb_closure(database: duckdb.DuckDBPyConnection, out: Path) -> None:
    database.execute("""insert into names values (0, 'within');
        create view new as with recursive within(s, o) as
            (select s, o from facts union select w.s, f.o from within w join facts f on w.o = f.s)
        select s, 0 r, o, 1 score from within""")
    database.execute(COPY.format(out))


def nemo_closure(triples: Path, folder: Path) -> tuple[float, int]:
    """Its seconds, less those of a program that only reads the facts, and its number of facts."""
    source = f'@import fact :- tsv{{resource="{triples}", format=(string, string, string)}} .\n'
    rules = """within(?x, ?y) :- fact(?x, "in", ?y) .
        within(?x, ?z) :- within(?x, ?y), fact(?y, "in", ?z) ."""
    export = '@export within :- tsv{resource="within.tsv"} .'
    probe = 'no(?x) :- fact(?x, "", ?y) . @export no :- tsv{} .'
    reading = timed(NemoEngine(load_string(source + probe)).reason)
    engine = NemoEngine(load_string(source + rules + export))
    seconds = timed(engine.reason)
    folder.mkdir()
    seconds += timed(lambda: engine.write_result("within", NemoOutputManager(str(folder), True)))
    return seconds - reading, lines_in(next(folder.iterdir()))


def lines_in(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 24), b""))


def agree_on_files(ours: Path, theirs: Path) -> None:
    summary = "select count(*), sum(hash(#1, #2::double)) from read_csv('{}', delim='\t')"
    agree("the new facts", *(duckdb.sql(summary.format(it)).fetchall() for it in (ours, theirs)))


def forest(path: Path, facts: int, first: int = 0) -> Path:
    """Trees of 20 places, in which each is in an earlier one."""
    rng = random.Random(first)
    places = (at for at in range(first, 2 * (first + facts)) if at % 20)
    with path.open("w") as out:
        for _, at in zip(range(facts), places, strict=False):
            out.write(f"p{at}\tin\tp{at - at % 20 + rng.randrange(at % 20)}\n")
    return path


def by_amie(bench: Bench, folder: Path) -> None:
    store, ours, theirs = bench.fresh(), bench.work / "ours.tsv", bench.work / "theirs.tsv"
    bench.time("import", store, "triples", folder / "train.tsv")
    bench.time("import", store, "amie", folder / "amie.txt")
    seconds = min(bench.time("infer", store, stdout=ours) for _ in range(3))
    database = loaded(folder / "train.tsv")
    peer = timed(lambda: duckdb_round(database, folder / "amie.txt", theirs))
    agree_on_files(ours, theirs)
    bench.report.faster(f"Infer {lines_in(ours) - 1:,} by AMIE's rules", seconds, "DuckDB", peer, 4)


def to_fixed_point(bench: Bench) -> None:
    store, ours, theirs = bench.fresh(), bench.work / "ours.tsv", bench.work / "theirs.tsv"
    triples = forest(bench.work / "forest.tsv", bench.lines)
    importing = bench.time("import", store, "triples", triples)
    bench.time("import", store, "scored", "-", stdin=CLOSURE)
    seconds = min(bench.time("infer", store, "--depth", 0, stdout=ours) for _ in range(2))
    database = loaded(triples)
    peers = {"DuckDB": timed(lambda: duckdb_closure(database, theirs))}
    database.close()
    agree_on_files(ours, theirs)
    peers["Nemo"], facts = nemo_closure(triples, bench.fresh("nemo"))
    agree("the number of new facts", lines_in(ours) - 1, facts)
    for peer, their_seconds in peers.items():
        bench.report.faster(f"Infer {facts:,} to a fixed point", seconds, peer, their_seconds, 4)

    more = forest(bench.work / "more.tsv", bench.lines // 1000, first=2 * bench.lines)
    appending = bench.time("import", store, "triples", more, "--append")
    bench.report.faster("Append 0.1% more facts", appending, "a full import", importing, 10)


def run(bench: Bench) -> None:
    for folder in bench.graphs:
        if (folder / "amie.txt").exists():
            by_amie(bench, folder)
    to_fixed_point(bench)
