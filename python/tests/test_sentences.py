"""The calls on sentences, and how their results show."""

import json
import pickle
from pathlib import Path

import pandas
import pytest

import entaildb
from entaildb import ArgumentError, Clause, Model, Reader, Store

NEWS = "Kim snored.\nThe firm paid $12 million.\n"
NAMES = ["Kim", "Al", "Bo", "Cy"]
PAIRS = [(f"{name} snored.", f"{name} slept.", "yes") for name in NAMES]
PAIRS += [(f"{name} slept.", "A dog ran.", "no") for name in NAMES]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("sentences")) as store:
        store.import_rules("scored", [("snore(subj=?x)", "sleep(subj=?x)", 0.8)])
        assert store.import_documents({"news": NEWS}).sentences == 2
        yield store


def test_text_docs_and_spans_are_taken_alike_singly_or_many(reader, nlp):
    spans = list(nlp("Kim snored. Kim slept.").sents)
    for text, claim in [("Kim snored.", "Kim slept."), map(nlp, map(str, spans)), spans]:
        proof = reader.prove(text, claim)
        assert proof and proof == reader.prove("Kim snored.", "Kim slept.")
        assert reader.prove([(text, claim), (claim, text)])[0] == proof
        assert [it.answer for it in reader.prove([text, "Al ran."], claim)] == [
            "entailment",
            "unknown",
        ]
        assert not reader.prove(claim, text)
        assert float(reader.score(text, claim)) == pytest.approx(0.8)
        assert reader.query_text([text]) == [reader.query_text(text)] != [[]]
        assert (
            reader.verify(claim).sentence == reader.verify(claim, text=text).sentence == str(text)
        )
        assert reader.ask("Who slept?", text=text)[0].answer == "Kim"
    table = pandas.DataFrame(PAIRS, columns=["premise", "hypothesis", "label"])
    assert list(map(bool, reader.prove(table))) == [label == "yes" for *_, label in PAIRS]


def test_results_have_what_the_command_prints(reader, command):
    pair = "The firm paid $12 million.", "The firm paid $12 billion."
    printed, proof = json.loads(command("prove", reader.path, *pair, "--json")), reader.prove(*pair)
    assert (proof.answer, list(proof.obstacles)) == (printed["answer"], printed["obstacles"])
    assert reader.score("snore(subj=Al)", Clause("sleep", [("subj", "Al")])).score == 0.8


def test_documents_are_asked_verified_and_searched(reader):
    claims = ["Kim slept.", "The firm paid $13 million.", "Al slept.", "Kim"]
    checked = [(it.answer, it.file, it.line, bool(it)) for it in reader.verify(claims)]
    assert checked == [
        ("entailment", "news", 1, True),
        ("contradiction", "news", 2, False),
        ("unknown", None, None, False),
        ("unknown", None, None, False),
    ]
    table = reader.ask(pandas.DataFrame({"question": [None, "Who slept?"]}))
    assert table.select(["row", "answer", "line"]).to_pylist() == [
        {"row": 1, "answer": "Kim", "line": 1}
    ]
    assert [hit.sentence for hit in reader.search("Kim slept.")] == ["Kim snored."]


def test_one_refusal_among_many_is_named_and_spoils_no_other(reader):
    with pytest.warns(match="1 of 2 were refused, such as 'How did Kim snore"):
        assert list(map(len, reader.ask(["How did Kim snore?", "Who slept?"]))) == [0, 1]
    with pytest.warns(match="the claim is empty"):
        assert list(map(bool, reader.verify(["", "Kim slept."]))) == [False, True]
    with pytest.raises(entaildb.OptionError, match="must have a verb"):
        reader.ask("How did Kim snore?")
    with pytest.raises(entaildb.InputError, match="pair 1: the premise is empty"):
        reader.prove(["Kim snored.", ""], "Kim slept.")


def test_a_whole_text_is_a_str_a_path_or_a_doc(reader, nlp):
    story = "Kim snored. Kim slept. Al ran."
    Path("story").write_text(story)
    texts = [story, Path("story"), nlp(story)]
    assert [it.text for it in reader.summarize(texts)] == ["Kim snored. Al ran."] * 3
    assert [(it.first.number, it.second.number) for it in reader.corefer(story)] == [(1, 2)]


def test_evidence_is_given_when_asked_for_and_survives_pickling(reader):
    assert reader.query("snore(subj=Kim)")[0].evidence is None
    [found] = pickle.loads(pickle.dumps(reader.query_text("Kim snored.", explain=True)))
    assert (found.premise, found.words) == ("snore(subj=Kim)", "Kim sleep")
    assert found.evidence.rule == "snore(subj=?x) => sleep(subj=?x)"
    assert found.evidence.bindings == {"?x": "Kim"}
    assert reader.graph("snore(subj=Kim)").edges == [("snore(subj=Kim)", "sleep(subj=Kim)", 0.8)]


def test_a_model_is_trained_saved_and_used(reader, nlp):
    model = reader.train(PAIRS, system="prover", folds=2)
    assert model.cross_validation.pairs == len(PAIRS)
    model.save("model.json")
    good, bad = reader.predict("Di snored.", ["Di slept.", "A cat ran."], model=Model("model.json"))
    assert good and not bad and good.proof.answer == "entailment"
    parsed = [(nlp(text), nlp(claim), label) for text, claim, label in PAIRS]
    assert reader.evaluate(parsed, model="model.json").accuracy == 1
    table = pandas.DataFrame(PAIRS, columns=["premise", "hypothesis", "label"])
    numbered = table.assign(label=(table.label == "no") * 1)
    assert reader.evaluate(numbered, label_names=["yes", "no"]).accuracy == 1


def test_the_judge_is_asked_only_when_named(reader):
    pair = "The mayor resigned.", "The mayor quit."
    assert not reader.prove(*pair)
    assert reader.prove(*pair, judge=True).steps[0].judged > 0.9
    assert entaildb.Judge().odds([pair])[0].entailment > 0.9


def test_users_text_stays_text(reader):
    word = "<img src=x>\x1b[31m"
    results = [
        reader.query(Clause("snore", [("subj", word)]), explain=True),
        reader.graph(Clause("snore", [("subj", word)])),
        reader.prove("Kim snored.", "Kim wrote '<img src=x>'."),
        reader.verify(["Kim wrote '<img src=x>'."]),
        entaildb.Reply(word, word, 1, word, word, None, word, 1),
    ]
    for result in results:
        page = result._repr_html_()
        assert "&lt;" in page and "<img" not in page and "\x1b" not in page + str(result)


def test_the_wrong_kind_of_argument_names_the_right_call(reader, nlp):
    table = pandas.DataFrame({"clause": ["snore(subj=Kim)"]})
    for remedy, call in [
        ("query_text", lambda: reader.query("Anna bought a car.")),
        ("query_text", lambda: reader.query("Anna (a cook) bought a car")),
        ("query_text", lambda: reader.query(nlp("Kim snored."))),
        ("query_text", lambda: reader.query_batch(["snore", "Anna bought a car."])),
        ("query_batch", lambda: reader.query(["snore"])),
        ("query_batch", lambda: reader.query_table(["snore"])),
        ("query_table", lambda: reader.query_batch(table)),
        ("query_table", lambda: reader.query(table)),
        ("find_table", lambda: reader.find(table)),
        ("query takes", lambda: reader.query_text("snore(subj=Kim)")),
        ("score", lambda: reader.prove("snore(subj=Kim)", "sleep(subj=Kim)")),
        ("2 premises and 1", lambda: reader.prove(["a", "b"], ["c"])),
        ("Path", lambda: reader.summarize("story.txt")),
        ("by name", lambda: reader.import_documents("Kim snored.")),
    ]:
        with pytest.raises(ArgumentError, match=remedy):
            call()
    assert reader.query("kick the bucket") == []
    assert len(reader.query_batch(table["clause"])) == 1


def test_leaving_a_with_block_ends_the_parser(reader):
    def children():
        return {
            pid
            for it in Path("/proc/self/task").glob("*/children")
            for pid in it.read_text().split()
        }

    before = children()
    with Reader(reader.path) as other:
        other.query_text("Kim snored.")
        assert children() - before
    assert not children() - before
    with pytest.raises(entaildb.Error, match="closed"):
        other.query("snore")
