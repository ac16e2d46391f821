"""The exceptions that faultrank raises, and the warning that its notes are."""

import sys
import warnings
from collections.abc import Iterable


class Error(Exception):
    """The base of faultrank's exceptions."""


class DataError(Error, ValueError):
    """Data was refused. So far as they are known, the attributes say where.

    ``line`` counts from 1 in a text file, and ``row`` from 0 in other data.
    """

    def __init__(
        self,
        message: str,
        source: str | None = None,
        line: int | None = None,
        row: int | None = None,
        column: str | None = None,
    ) -> None:
        super().__init__(message)
        self.source = source
        self.line = line
        self.row = row
        self.column = column


class UndefinedError(DataError):
    """A statistic has no value for this data, as APFD has none without a fault."""


class SettingError(Error, ValueError):
    """A setting is unknown, or does not apply."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class Note(UserWarning):
    """Something to know beside a result, such as that it has no probabilities."""


def warn(notes: Iterable[str]) -> None:
    """Issues each note as a warning about the line that called faultrank."""
    for note in notes:
        level = 1
        while sys._getframe(level).f_globals.get("__package__") == __package__:
            level += 1
        warnings.warn(note, Note, stacklevel=level + 1)
