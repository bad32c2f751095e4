"""Changes real sentences in one place, and counts how many of the changed ones the prover accepts.

It needs no labels: a sentence follows from itself, and a changed one hardly ever does.
"""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
from spacy.tokens import Span, Token

SHORTEST, LONGEST = 6, 30
UNITS = ["miles", "kilometres", "metres", "feet", "years", "days", "hours", "million", "billion"]
PARTICLES = ["up", "down", "in", "out", "on", "off", "over", "away"]
HEDGES = ["reportedly", "allegedly", "probably", "supposedly", "almost", "rarely", "perhaps"]
FRAMES = [
    "It is not true that {}.",
    "Some people claim that {}.",
    "Officials denied that {}.",
    "It is unclear whether {}.",
    "According to one rumour, {}.",
    "If {}, nobody has noticed.",
    "{}, or so the story goes.",
    "Critics doubt that {}.",
    "It is a myth that {}.",
    "{}, the report alleges.",
]
OTHER_TENSE = {"is": "was", "are": "were", "was": "is", "were": "are", "has": "had", "had": "has"}

Pair = tuple[str, str]
Change = Callable[[Span], Pair | None]


class Changer:
    """Each change gives a premise and a hypothesis, or None if the sentence has no place for it."""

    def __init__(self, sentences: list[Span], seed: int) -> None:
        self.random = random.Random(seed)
        self.words: dict[str, list[str]] = {}
        for token in (token for sentence in sentences for token in sentence if token.is_alpha):
            self.words.setdefault(token.tag_, []).append(token.text)

    def replace(
        self, sentence: Span, fits: Callable[[Token], bool], new: Callable[[Token], str]
    ) -> Pair | None:
        if not (tokens := [token for token in sentence if fits(token)]):
            return None
        token = self.random.choice(tokens)
        if (word := new(token)).lower() == token.lower_:
            return None
        return sentence.text, rewritten(sentence, {token.i: word})

    def alike(self, token: Token) -> str:
        return self.random.choice(self.words[token.tag_])

    def word(self, sentence: Span) -> Pair | None:
        kinds = {"NOUN", "VERB", "ADJ"}
        return self.replace(sentence, lambda it: it.pos_ in kinds and it.is_alpha, self.alike)

    def nonsense(self, sentence: Span) -> Pair | None:
        return self.replace(sentence, lambda it: it.is_alpha, lambda it: "blorp" + it.text[-2:])

    def name(self, sentence: Span) -> Pair | None:
        return self.replace(sentence, lambda it: it.pos_ == "PROPN" and it.is_alpha, self.alike)

    def number(self, sentence: Span) -> Pair | None:
        # A changed bound may really follow, as "more than 47" does from "more than 50".
        bounds = {"than", "over", "least", "most", "under", "before", "after", "above", "below"}
        if any(token.lower_ in bounds for token in sentence):
            return None
        step = self.random.choice([-3, -1, 1, 7])
        return self.replace(
            sentence, lambda it: it.text.isdecimal(), lambda it: str(abs(int(it.text) + step))
        )

    def unit(self, sentence: Span) -> Pair | None:
        return self.replace(
            sentence, lambda it: it.text in UNITS, lambda _: self.random.choice(UNITS)
        )

    def particle(self, sentence: Span) -> Pair | None:
        return self.replace(
            sentence, lambda it: it.dep_ == "prt", lambda _: self.random.choice(PARTICLES)
        )

    def tense(self, sentence: Span) -> Pair | None:
        def is_main(token: Token) -> bool:
            return sentence.root in (token, token.head) and token.dep_ in {"ROOT", "auxpass"}

        if sentence.root.tag_ == "VBD" and sentence.root.pos_ == "VERB":
            return self.replace(
                sentence, lambda it: it == sentence.root, lambda it: f"will {it.lemma_}"
            )
        return self.replace(
            sentence,
            lambda it: it.text in OTHER_TENSE and is_main(it),
            lambda it: OTHER_TENSE[it.text],
        )

    def conjunct(self, sentence: Span) -> Pair | None:
        return self.replace(sentence, lambda it: it.dep_ == "conj" and it.is_alpha, self.alike)

    def before_verb(self, sentence: Span, adverb: str) -> str | None:
        root = sentence.root
        helpers = [token for token in root.lefts if token.dep_ in {"aux", "auxpass"}]
        if first := (helpers[0] if helpers else root if root.lemma_ == "be" else None):
            return rewritten(sentence, {first.i: f"{first.text} {adverb}"})
        if root.pos_ != "VERB" or root.tag_ not in {"VBD", "VBZ", "VBP"}:
            return None
        helper = {"VBD": "did", "VBZ": "does", "VBP": "do"}[root.tag_]
        verb = f"{helper} not {root.lemma_}" if adverb == "not" else f"{adverb} {root.text}"
        return rewritten(sentence, {root.i: verb})

    def denial(self, sentence: Span) -> Pair | None:
        if not (denied := self.before_verb(sentence, self.random.choice(["not", "never"]))):
            return None
        return self.random.choice([(denied, sentence.text), (sentence.text, denied)])

    def hedge(self, sentence: Span) -> Pair | None:
        hedged = self.before_verb(sentence, self.random.choice(HEDGES))
        return (hedged, sentence.text) if hedged else None

    def frame(self, sentence: Span) -> Pair | None:
        frame, text = self.random.choice(FRAMES), sentence.text.removesuffix(".")
        if not frame.startswith("{") and sentence[0].pos_ != "PROPN":
            text = text[0].lower() + text[1:]
        return frame.format(text), sentence.text

    def swap(self, sentence: Span) -> Pair | None:
        roles = {"nsubj", "nsubjpass", "dobj", "pobj"}
        nouns = [it for it in sentence if it.dep_ in roles and it.pos_ in {"NOUN", "PROPN"}]
        if len(nouns) < 2:
            return None
        first, second = self.random.sample(nouns, 2)
        if first.lemma_.lower() == second.lemma_.lower():
            return None
        return sentence.text, rewritten(sentence, {first.i: second.text, second.i: first.text})

    def changes(self) -> dict[str, Change]:
        return {
            "unchanged": lambda sentence: (sentence.text, sentence.text),
            "unchanged, after another sentence": lambda sentence: (
                f"Rain fell on Monday. {sentence.text}",
                sentence.text,
            ),
            "a word": self.word,
            "a nonsense word": self.nonsense,
            "a name": self.name,
            "a number": self.number,
            "a unit": self.unit,
            "a particle": self.particle,
            "the tense": self.tense,
            "a conjunct": self.conjunct,
            "a denial": self.denial,
            "a hedge": self.hedge,
            "inside a report or a doubt": self.frame,
            "two arguments swapped": self.swap,
        }


def rewritten(sentence: Span, words: dict[int, str]) -> str:
    return "".join(words.get(it.i, it.text) + it.whitespace_ for it in sentence).strip()


def sentences_of(lines: list[str]) -> Iterator[Span]:
    for doc in spacy.load("en_core_web_sm", disable=["ner"]).pipe(lines):
        for sentence in doc.sents:
            is_whole = sentence.text.endswith(".") and sentence.root.pos_ in {"VERB", "AUX"}
            if is_whole and SHORTEST <= len(sentence) <= LONGEST and "\t" not in sentence.text:
                yield sentence


def proved(program: Path, store: Path, pairs: list[Pair]) -> list[Pair]:
    rows = "".join(
        json.dumps({"premise": text, "hypothesis": claim}) + "\n" for text, claim in pairs
    )
    command = [str(program), "prove", str(store), "--file", "-", "--json"]
    lines = subprocess.run(
        command, input=rows, text=True, stdout=subprocess.PIPE, check=True
    ).stdout.splitlines()
    answers = (json.loads(line)["answer"] for line in lines)
    return [pair for pair, answer in zip(pairs, answers, strict=True) if answer == "entailment"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the entaildb command")
    parser.add_argument("store", type=Path)
    parser.add_argument("--pairs", type=int, default=300, help="of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--most", type=float, default=1, help="fail if a greater share of a kind is wrong"
    )
    parser.add_argument("--show", action="store_true", help="print the pairs that are wrong")
    arguments = parser.parse_args()

    lines = [line for line in sys.stdin.read().splitlines() if line.strip()]
    random.Random(arguments.seed).shuffle(lines)
    sentences = list(sentences_of(lines[: arguments.pairs * 5]))
    changes = Changer(sentences, arguments.seed).changes().items()
    kinds = {
        kind: [pair for it in sentences if (pair := change(it))][: arguments.pairs]
        for kind, change in changes
    }
    accepted = set(
        proved(
            arguments.program, arguments.store, [pair for pairs in kinds.values() for pair in pairs]
        )
    )
    worst = 0.0
    for kind, pairs in kinds.items():
        wrong = [pair for pair in pairs if (pair in accepted) != kind.startswith("unchanged")]
        worst = max(worst, len(wrong) / max(len(pairs), 1))
        print(f"{kind}: {len(wrong)} wrong of {len(pairs)}")
        for premise, hypothesis in wrong if arguments.show else []:
            print(f"    {premise}\n    {hypothesis}\n")
    sys.exit(worst > arguments.most)


main()
