"""Serves spaCy to entaildb: a line of JSON with some texts in, and one with their CoNLL-U out."""

import functools
import gc
import importlib.util
import json
import os
import re
import sys
import unicodedata
from typing import Any

# The tokenizer takes one mark at a time off a run, which takes quadratic time.
LONGEST_SPLIT_RUN = 200
GARBAGE_A_COLLECTION = 200_000


# Models know these marks only in their typewriter forms, and these invisible ones not at all.
PLAIN_MARKS = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u02bc\u00b4\u2032", "'"),
        **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
        **dict.fromkeys("\u2010\u2011", "-"),
        **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
    }
)
# Two or more words in a row with no small letter.
CAPITALS = re.compile(r"\b[A-Z][A-Z']*(?:[\s,;-]+(?:[A-Z][A-Z']*|\d\S*)\b(?![a-z]))+")
# A run of so many such words is text in capitals, even among other text.
SHOUTED_WORDS = 4
STRESSED = re.compile(r"\b(?:NOT|NO|NEVER|NONE|ALL|ONLY|[A-Z]+N'T)\b")


def plain(text: str) -> tuple[str, list[int]]:
    """A text as the parser should see it, and where its characters and its end come from."""
    origins = list(range(len(text) + 1))
    if not text.isascii():
        starts = [
            at for at, letter in enumerate(text) if not (at and unicodedata.combining(letter))
        ]
        letters = (text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
        parts = [plain_letter(letter) for letter in letters]
        origins = [start for start, part in zip(starts, parts, strict=True) for _ in part]
        text, origins = "".join(parts), [*origins, len(text)]
    has_small_letters = text != text.upper()

    def unshout(run: re.Match[str]) -> str:
        if has_small_letters and len(run[0].split()) < SHOUTED_WORDS:
            return run[0]
        opens_sentence = text[max(0, run.start() - 3) : run.start()].strip()[-1:] in '.!?"'
        return run[0].capitalize() if opens_sentence else run[0].lower()

    return STRESSED.sub(lambda word: word[0].lower(), CAPITALS.sub(unshout, text)), origins


@functools.cache
def plain_letter(letter: str) -> str:
    # Only ligatures and wide letters lose nothing by NFKC: "10²" is not 102.
    is_variant = "\ufb00" <= letter <= "\ufb06" or "\uff01" <= letter <= "\uff5e"
    return unicodedata.normalize("NFKC" if is_variant else "NFC", letter.translate(PLAIN_MARKS))


@functools.cache
def load(model: str) -> Any:
    import spacy
    from thinc.api import NumpyOps, get_current_ops, set_current_ops

    # NumPy's own BLAS takes a third less time than the one that thinc brings.
    if type(get_current_ops()) is NumpyOps:
        set_current_ops(NumpyOps(use_blis=False))
    nlp = spacy.load(model)
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise ValueError("it has no dependency parser")
    if isinstance(nlp.tokenizer, spacy.tokenizer.Tokenizer):
        is_token = nlp.tokenizer.token_match or (lambda run: None)
        nlp.tokenizer.token_match = lambda run: len(run) > LONGEST_SPLIT_RUN or is_token(run)
    return nlp


def to_conllu(doc: Any, written: str | None = None, origins: list[int] | None = None) -> str:
    """A spaCy Doc as CoNLL-U, in its model's labels, and spelled as it was before `plain`."""

    def as_written(start: int, text: str) -> str:
        if written is None or origins is None:
            return text
        return written[origins[start] : origins[start + len(text)]]

    strings = doc.vocab.strings
    text_of = functools.cache(lambda key: " ".join(strings[key].split()) or "_")
    names = ["ORTH", "LEMMA", "POS", "TAG", "MORPH", "HEAD", "DEP", "SPACY", "ENT_TYPE"]
    rows = doc.to_array(names).tolist()
    lines, previous = [], ""
    for sentence in doc.sents:
        text = sentence.text
        gap = previous[len(previous.rstrip()) :] + text[: len(text) - len(text.lstrip())]
        lines += ["# newdoc"] * (gap.count("\n") > 2) + ["# newpar"] * (gap.count("\n") > 1)
        lines.append(f"# text = {' '.join(as_written(sentence.start_char, text).split())}")
        previous = text
        for number, row in enumerate(rows[sentence.start : sentence.end], 1):
            *fields, offset, label, space, entity = row
            head = (number + offset) % 2**64 if offset else 0
            notes = [] if space else ["SpaceAfter=No"]
            if entity:
                notes.append(f"NER={text_of(entity)}")
            form, *others = map(text_of, fields)
            if written is not None:
                token = doc[sentence.start + number - 1]
                spelled = " ".join(as_written(token.idx, token.text).split())
                if spelled and spelled != form and "|" not in form:
                    form, notes = spelled, [*notes, f"Plain={form}"]
            columns = "\t".join([form, *others])
            lines.append(
                f"{number}\t{columns}\t{head}\t{text_of(label)}\t_\t{'|'.join(notes) or '_'}"
            )
        lines.append("")
    return "\n".join([*lines, ""])


def parse(request: dict[str, Any]) -> dict[str, Any]:
    parsed: dict[int, str] = {}
    for model in dict.fromkeys(request["models"]):
        try:
            nlp = load(model)
        except OSError as error:
            is_missing = "[E050]" in str(error)
            return {"no_model": {"model": model, "cause": "" if is_missing else f" ({error})"}}
        places = [place for place, it in enumerate(request["models"]) if it == model]
        texts = [request["texts"][place] for place in places]
        plains = [plain(text) for text in texts]
        disabled = [] if request["entities"] else ["ner"]
        docs = nlp.pipe((text for text, _ in plains), disable=disabled)
        for place, text, (seen, origins), doc in zip(places, texts, plains, docs, strict=True):
            parsed[place] = to_conllu(doc, None if seen == text else text, origins)
    return {"parsed": [parsed[place] for place in sorted(parsed)]}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if "sentiment" in request:
        package = importlib.util.find_spec("vaderSentiment")
        folder = package and package.origin and os.path.dirname(package.origin)
        return {"found": folder and os.path.join(folder, "vader_lexicon.txt")}
    try:
        return parse(request)
    except ModuleNotFoundError as error:
        return {"no_spacy": None} if error.name == "spacy" else {"failed": str(error)}
    except Exception as error:
        return {"failed": str(error)}


if __name__ == "__main__":
    # Whatever a model prints must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # Looking for cycles among all that a model loads takes long, and finds none.
    gc.set_threshold(GARBAGE_A_COLLECTION)
    for line in sys.stdin.buffer:
        print(json.dumps(answer(json.loads(line))), file=answers, flush=True)
