"""What entaildb raises. A change that fails leaves the store as it was."""


class Error(Exception):
    """The base of all the others."""


class ArgumentError(Error, TypeError, ValueError):
    """A call got the wrong kind of argument. The message names the call that takes it."""


class NotationError(Error, ValueError):
    """A clause, rule or word is malformed."""


class InputError(Error, ValueError):
    """A file or table cannot be read. The message has the place and the cause."""


class OptionError(Error, ValueError):
    """An option, setting or layer name is not valid."""


class ConflictError(Error):
    """The change could count something twice, take a count below zero, or replace a layer."""


class LimitError(Error):
    """The job is past a limit, or needs more memory than allowed."""


class NoStoreError(Error, FileNotFoundError):
    """There is no store at the path."""


class InUseError(Error):
    """Another writer is changing the store."""


class DamagedError(Error):
    """A file of the store is not as it was written."""


class ParserError(Error):
    """Raw text could not be parsed, perhaps for want of spaCy or its model."""


class DiskError(Error, OSError):
    """The operating system refused."""


class MissingFileError(DiskError, FileNotFoundError):
    """A file is not there."""
