"""Asking a store."""

from ._questions import Questions
from ._recognizers import Recognizers
from ._sentences import Sentences


class Reader(Questions, Sentences, Recognizers):
    """Reads one generation of a store, or of an index-only copy, and takes no lock.

    It can be shared by threads, and survives a fork. It is pickled as its path. Raw text is parsed
    by the spaCy model `parser_model`, and `words` names word lists for another language.
    """
