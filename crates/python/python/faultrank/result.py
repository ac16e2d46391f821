"""What every job returns: a table with the command's columns, and a report."""

import html
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._data import Path
from .errors import SettingError, warn

if TYPE_CHECKING:
    import pandas as pd

_FRAME_STYLE = "width: 100%; height: 640px; border: 0"


class Result:
    """A table of results. ``result["score"]`` is one column as an array.

    It is an Arrow stream too, so ``polars.DataFrame(result)`` and ``pyarrow.table(result)`` work.
    Ids are numbers if they are all plain whole numbers. A notebook shows the report.
    """

    def __init__(self, table: Callable[[], _native.Table], report: Callable[[], str] | None = None) -> None:
        self._make_table = table
        self._make_report = report

    @cached_property
    def _table(self) -> _native.Table:
        return self._make_table()

    @property
    def columns(self) -> list[str]:
        """The columns' names."""
        return self._table.names

    @property
    def summary(self) -> str:
        """What was read and joined, and what was found."""
        return "\n".join(self._table.summary)

    @property
    def notes(self) -> list[str]:
        """What was issued as warnings."""
        return self._table.notes

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, column: str) -> NDArray[Any]:
        values = self._table.column(column)
        return np.array(values, dtype=object) if isinstance(values, list) else values

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.arrow_stream()

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """Each column as an array. A missing number is NaN, and other missing values are None."""
        return {name: self[name] for name in self.columns}

    def to_pandas(self) -> "pd.DataFrame":
        """The table as a pandas frame."""
        import pandas as pd

        return pd.DataFrame(self.to_dict())

    def to_html(self) -> str:
        """The report, as one page with no outside resources."""
        if self._make_report is None:
            raise SettingError("this result has no report")
        return self._make_report()

    def save_report(self, path: Path) -> None:
        """Writes the report, whole or not at all."""
        _native.write_bytes(path, self.to_html().encode())

    def __repr__(self) -> str:
        preview = self._table.preview.splitlines()
        hidden = len(self) - (len(preview) - 2)
        more = [f"… and {hidden} more rows"] if hidden > 0 else []
        return "\n".join(self._table.summary + preview + more)

    def _repr_html_(self) -> str | None:
        return None if self._make_report is None else framed(self.to_html())


def framed(page: str) -> str:
    """A page in a frame, which keeps its styles apart from the notebook's."""
    return f'<iframe sandbox style="{_FRAME_STYLE}" srcdoc="{html.escape(page)}"></iframe>'


def finished(table: _native.Table, report: Callable[[], str] | None = None) -> Result:
    """The result for a table that is ready. Its notes become warnings."""
    warn(table.notes)
    return Result(lambda: table, report)
