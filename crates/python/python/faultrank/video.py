"""Turns video clips into VRank's features. It needs the ``ffmpeg`` program."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from . import _data, _native
from ._data import Path
from .errors import warn

__all__ = ["ClipFeatures", "add_noise", "clip_ids", "features"]


class ClipFeatures(NamedTuple):
    """A row of each array for each of the ``ids``. Give them to ``inputs.rank`` in that order."""

    ids: list[str]
    temporal: NDArray[Any]
    #: None if there was no backbone.
    embeddings: NDArray[Any] | None


class _Settings(NamedTuple):
    backbone: str | None
    engine: str
    frames: int
    size: int
    cache: Path | None
    use_cache: bool
    allow_damaged: bool


def clip_ids(folder: Path) -> list[str]:
    """The path below ``folder`` of every clip, in order."""
    return _native.clip_ids(folder)


def features(
    folder: Path,
    ids: Sequence[str] | None = None,
    *,
    backbone: Path | None = "resnet50",
    engine: str = "rten",
    frames: int = 16,
    size: int = 112,
    cache: Path | bool = True,
    allow_damaged: bool = False,
) -> ClipFeatures:
    """The features of the clips with these ``ids``, or of all in the folder.

    ``backbone`` is "resnet50" or "resnet18", whose weights are downloaded once; an .onnx or
    .safetensors file; or None. ``cache`` is a folder, True for the user's own, or False.
    """
    chosen = clip_ids(folder) if ids is None else _data.names(ids)
    network = None if backbone is None else os.fspath(backbone)
    place = None if isinstance(cache, bool) else cache
    settings = _Settings(network, engine, frames, size, place, cache is not False, allow_damaged)
    temporal, embeddings, notes = _native.clip_features(folder, chosen, settings)
    warn(notes)
    return ClipFeatures(chosen, temporal, None if backbone is None else embeddings)


def add_noise(folder: Path, out: Path, kind: str, *, strength: float = 1.0, seed: int = 0) -> int:
    """Copies a folder of clips with one of VRank's noises, such as "shear". Returns how many."""
    return _native.add_noise(folder, out, kind, strength, seed)
