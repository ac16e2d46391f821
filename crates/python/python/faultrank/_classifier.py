"""The keyword arguments that describe a classifier's inputs."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from . import _data
from ._data import Data
from .errors import SettingError

_KINDS = ("probabilities", "logits", "sigmoid")


class Sources(TypedDict, total=False):
    """What is known about a classifier's inputs. Give one of the first three."""

    #: A row for each input and a column for each class; or, by pass, input and class, an ensemble's.
    probabilities: Data
    #: Logits or log-probabilities instead.
    logits: Data
    #: A binary classifier's probability of class 1 instead.
    sigmoid: Data
    #: Each input's class, with -1 or None for unknown; a table of ids and labels; or a list of tables.
    labels: Data
    #: A vector that describes each input.
    embeddings: Data
    #: Features of your own.
    features: Data
    #: Temporal features, from ``video.features``.
    temporal: Data
    #: Which inputs are related.
    groups: Data
    #: The classes' names in order, if the outputs do not give them.
    classes: Sequence[object] | None
    id_column: str | Sequence[str] | None
    label_column: str | None
    class_columns: str | Sequence[str] | None
    header: bool | None


_KEYWORDS = frozenset(Sources.__annotations__)


class Classifier:
    """``Sources`` as the native module reads them. A frame's stream can be read only once."""

    def __init__(self, sources: Sources) -> None:
        for name in sources:
            if name not in _KEYWORDS:
                raise TypeError(f"unexpected keyword argument {name!r}")
        kinds = [kind for kind in _KINDS if sources.get(kind) is not None]
        if len(kinds) > 1:
            raise SettingError(f"give only one of {' and '.join(kinds)}")
        self.kind = kinds[0] if kinds else _KINDS[0]
        self.outputs = [_data.prepare(one) for one in _passes(sources.get(self.kind))]
        self.labels = [_data.prepare(one) for one in _tables(sources.get("labels"))]
        self.groups = _data.prepare(sources.get("groups"))
        self.embeddings = _data.prepare(sources.get("embeddings"))
        self.temporal = _data.prepare(sources.get("temporal"))
        self.features = _data.prepare(sources.get("features"))
        classes = sources.get("classes")
        self.classes = None if classes is None else _data.names(classes)
        self.columns = _data.columns(
            sources.get("id_column"),
            sources.get("label_column"),
            sources.get("class_columns"),
            header=sources.get("header"),
        )


def _passes(outputs: Data) -> list[Data]:
    """The outputs of each pass of an ensemble, or the one classifier's."""
    is_list = isinstance(outputs, (list, tuple)) and len(outputs) > 0
    if getattr(outputs, "ndim", None) == 3 or (is_list and np.ndim(outputs[0]) == 2):
        return list(outputs)
    return _tables(outputs)


def _tables(data: Data) -> list[Data]:
    if data is None:
        return []
    is_several = isinstance(data, (list, tuple)) and all(map(_data.is_table, data))
    return list(data) if is_several else [data]
