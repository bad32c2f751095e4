"""An embedded database for entailment rules."""

from ._native import VERSION as __version__
from ._native import Conclusion
from ._reader import Clause, Reader, Rule, clauses
from ._store import Store, Summary
from .errors import (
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
    "Clause",
    "Conclusion",
    "ConflictError",
    "DamagedError",
    "DiskError",
    "Error",
    "InUseError",
    "InputError",
    "LimitError",
    "MissingFileError",
    "NoStoreError",
    "NotationError",
    "OptionError",
    "ParserError",
    "Reader",
    "Rule",
    "Store",
    "Summary",
    "__version__",
    "clauses",
]
