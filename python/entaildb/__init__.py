"""An embedded database for entailment rules. Start with `Store`, or with `Reader` to only ask."""

import sys

from . import _native
from ._display import Results
from ._judge import Judge, Odds
from ._lookups import Clause, clauses
from ._native import VERSION as __version__
from ._native import Conclusion
from ._reader import Reader
from ._recognizers import Model
from ._results import Answer, Derivation, Edge, Evidence, Fact, Graph, Reason, Rule
from ._store import Store, Summary
from ._verdicts import (
    Abridgement,
    Evaluation,
    Hit,
    Mention,
    Prediction,
    Proof,
    Reply,
    SameEvent,
    Sentence,
    Source,
    Step,
    Support,
    Verification,
)
from .errors import (
    ArgumentError,
    ConflictError,
    DamagedError,
    DiskError,
    Error,
    InputError,
    InUseError,
    LimitError,
    MissingFileError,
    NoStoreError,
    NotationError,
    OptionError,
    ParserError,
)

__all__ = [
    "Abridgement",
    "Answer",
    "ArgumentError",
    "Clause",
    "Conclusion",
    "ConflictError",
    "DamagedError",
    "Derivation",
    "DiskError",
    "Edge",
    "Error",
    "Evaluation",
    "Evidence",
    "Fact",
    "Graph",
    "Hit",
    "InUseError",
    "InputError",
    "Judge",
    "LimitError",
    "Mention",
    "MissingFileError",
    "Model",
    "NoStoreError",
    "NotationError",
    "Odds",
    "OptionError",
    "ParserError",
    "Prediction",
    "Proof",
    "Reader",
    "Reason",
    "Reply",
    "Results",
    "Rule",
    "SameEvent",
    "Sentence",
    "Source",
    "Step",
    "Store",
    "Summary",
    "Support",
    "Verification",
    "__version__",
    "clauses",
]

if sys.executable:
    _native.set_host(sys.executable)
