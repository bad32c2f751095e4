"""Serves spaCy to entaildb: a line of JSON with some texts in, and one with their CoNLL-U out."""

import functools
import importlib.util
import json
import os
import sys
from typing import Any

# The tokenizer takes one mark at a time off a run, which takes quadratic time.
LONGEST_SPLIT_RUN = 200


@functools.cache
def load(model: str) -> Any:
    import spacy

    nlp = spacy.load(model)
    if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        raise ValueError("it has no dependency parser")
    if isinstance(nlp.tokenizer, spacy.tokenizer.Tokenizer):
        is_token = nlp.tokenizer.token_match or (lambda run: None)
        nlp.tokenizer.token_match = lambda run: len(run) > LONGEST_SPLIT_RUN or is_token(run)
    return nlp


def to_conllu(doc: Any) -> str:
    """A spaCy Doc as CoNLL-U, in its model's own labels."""
    strings = doc.vocab.strings
    text_of = functools.cache(lambda key: " ".join(strings[key].split()) or "_")
    names = ["ORTH", "LEMMA", "POS", "TAG", "MORPH", "HEAD", "DEP", "SPACY", "ENT_TYPE"]
    rows = doc.to_array(names).tolist()
    lines, previous = [], ""
    for sentence in doc.sents:
        text = sentence.text
        gap = previous[len(previous.rstrip()) :] + text[: len(text) - len(text.lstrip())]
        lines += ["# newdoc"] * (gap.count("\n") > 2) + ["# newpar"] * (gap.count("\n") > 1)
        lines.append(f"# text = {' '.join(text.split())}")
        previous = text
        for number, row in enumerate(rows[sentence.start : sentence.end], 1):
            *fields, offset, label, space, entity = row
            head = (number + offset) % 2**64 if offset else 0
            notes = [] if space else ["SpaceAfter=No"]
            if entity:
                notes.append(f"NER={text_of(entity)}")
            columns = "\t".join(map(text_of, fields))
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
        docs = nlp.pipe(texts, disable=[] if request["entities"] else ["ner"])
        parsed.update(zip(places, map(to_conllu, docs), strict=True))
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
    for line in sys.stdin.buffer:
        print(json.dumps(answer(json.loads(line))), file=answers, flush=True)
