"""Reduces arrays, frames, lists and paths to the few kinds that the native module takes."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .errors import DataError

#: An array, a pandas, Polars or Arrow table, a dict of columns, or a file's path.
Data: TypeAlias = Any
Path: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float64]

_NATIVE_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_MAX_COPIED_VALUES = 500_000


class Columns(NamedTuple):
    """The roles of columns that the user named."""

    id_columns: list[str]
    label_column: str | None
    class_columns: list[str]
    categorical: list[str]
    header: bool | None


def columns(
    id_column: str | Sequence[str] | None = None,
    label_column: str | None = None,
    class_columns: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    header: bool | None = None,
) -> Columns:
    return Columns(names(id_column), label_column, names(class_columns), names(categorical), header)


def names(given: str | Sequence[object] | None) -> list[str]:
    if given is None:
        return []
    return [given] if isinstance(given, str) else [str(name) for name in given]


def prepare(data: Data) -> object:
    """A path, a matrix of floats, an Arrow stream, a dict of columns, names with a matrix, or one column."""
    if type(data) is np.ndarray:
        return _array(data)
    if data is None:
        return None
    if isinstance(data, (str, os.PathLike)):
        return os.fspath(data)
    if _is_from(data, "pandas"):
        return _pandas(data)
    if _is_sparse(data):
        raise TypeError("sparse input is not supported; call its toarray()")
    if isinstance(data, Mapping) and all(value is None or np.isscalar(value) for value in data.values()):
        return {"id": _column(list(data)), "value": _column(list(data.values()))}
    if isinstance(data, Mapping):
        return {str(name): _column(values) for name, values in data.items()}
    if _is_from(data, "datasets"):
        data = data.with_format("arrow")[:]
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        return data.__arrow_c_stream__()
    return _array(unmasked(data))


def unmasked(values: Any) -> NDArray[Any]:
    """An array, with any masked values as missing ones. NumPy itself would drop the mask."""
    if type(values) is np.ndarray or not hasattr(values, "recordmask"):
        return np.asarray(values)
    is_numeric = values.dtype.kind in "biuf"
    return np.where(values.mask, np.nan, values.data.astype(np.float64 if is_numeric else object))


def matrix(values: Any) -> NDArray[Any]:
    """An array of floats. One that is already so, in either precision, is not copied."""
    array = unmasked(values)
    if array.dtype in _NATIVE_FLOATS and array.flags.aligned:
        return array
    if array.dtype.kind not in "biuf":
        raise DataError(f"expected numbers, and found values of type {array.dtype}")
    is_narrow = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    return array.astype(np.float32 if is_narrow else np.float64)


def is_table(data: Data) -> bool:
    """Whether an object is a table or a path, and not a value or a row."""
    is_frame = hasattr(data, "schema") or hasattr(data, "iloc")
    return is_frame or isinstance(data, (Mapping, os.PathLike)) and not _is_sparse(data)


def _is_sparse(data: object) -> bool:
    return hasattr(data, "toarray")


def _is_from(data: object, package: str) -> bool:
    kind: type = type(data)
    return package in _packages(kind)


@cache
def _packages(kind: type) -> frozenset[str]:
    """The packages that define a class and its bases."""
    return frozenset(base.__module__.partition(".")[0] for base in kind.__mro__)


def _array(array: NDArray[Any]) -> object:
    if array.ndim == 2 and array.dtype.kind != "O":
        return matrix(array)
    if array.ndim == 1:
        return _column(array)
    if array.ndim == 2:
        return {str(position): _column(values) for position, values in enumerate(array.T)}
    # Pooled embeddings often come as (n, 2048, 1, 1).
    if array.ndim > 2 and sum(length > 1 for length in array.shape[1:]) <= 1:
        return matrix(array.reshape(len(array), -1))
    raise DataError(f"expected a row for each item, and found the shape {array.shape}")


def _column(values: Any) -> object:
    """An array of int64, float64 or bool, a matrix of lists, or a list of texts."""
    array = unmasked(values)
    kind = array.dtype.kind
    if kind == "b" and array.ndim == 1:
        return array
    if array.ndim == 1 and np.can_cast(array.dtype, np.int64):
        return array.astype(np.int64)
    if kind == "f" or array.ndim == 2:
        return matrix(array).astype(np.float64)
    cells = [None if _is_missing(cell) else cell for cell in array.tolist()]
    filled = [cell for cell in cells if cell is not None]
    if filled and all(isinstance(cell, (list, np.ndarray)) for cell in cells):
        return np.array(cells, dtype=np.float64)
    if all(isinstance(cell, Real) and abs(float(cell)) < 2**53 for cell in filled):
        return np.array(cells, dtype=np.float64)
    return [cell if cell is None else _text(cell) for cell in cells]


def _is_missing(cell: object) -> bool:
    is_nan = isinstance(cell, float) and np.isnan(cell)
    return cell is None or is_nan or type(cell).__name__ in ("NAType", "NaTType")


def _text(cell: object) -> str:
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def _is_matrix(frame: Any) -> bool:
    """Whether a pandas frame has only doubles, and no ids in its index."""
    index = frame.index
    is_range = type(index).__name__ == "RangeIndex"
    has_default_index = is_range and index.name is None and index.start == 0 and index.step == 1
    return has_default_index and len(index) > 0 and set(frame.dtypes.tolist()) == {np.dtype(np.float64)}


def _named_matrix(frame: Any) -> object:
    """A frame of doubles, without pandas' own export, which takes a millisecond and scans for NaN."""
    names = [str(name) for name in frame.columns.tolist()]
    if len(frame) * len(names) > _MAX_COPIED_VALUES:
        with suppress(AttributeError, ImportError):
            columns = [column.to_numpy() for _, column in frame.items()]
            return import_module("pyarrow").table(columns, names=names).__arrow_c_stream__()
    return names, frame.to_numpy()


def _pandas(data: Any) -> object:
    if not hasattr(data, "iloc"):
        return _column(data)
    frame = data.to_frame(name=data.name or "value") if data.ndim == 1 else data
    if _is_matrix(frame):
        return _named_matrix(frame)
    frame = frame.rename(columns=str) if not all(isinstance(name, str) for name in frame) else frame
    try:
        return frame.__arrow_c_stream__()
    except (AttributeError, ImportError, TypeError, ValueError):
        # pandas needs pyarrow for that, and pyarrow refuses a column of mixed types.
        index = frame.index
        is_default = index.name is None and np.array_equal(index, np.arange(len(index)))
        ids = {} if is_default else {str(index.name or ""): _column(index)}
        return ids | {name: _column(values) for name, values in frame.items()}
