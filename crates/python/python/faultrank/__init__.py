"""What to check first: misclassified inputs, failing CI tests and wrong labels.

===============  ==============================================================
``inputs``       Rank a classifier's inputs, choose what to label, measure it
``labels``       Find the wrong labels in a data set, or in a suite of tests
``history``      Record CI results, and order the next build's tests
``rankers``      Train models, or load LightGBM's and XGBoost's
``estimators``   The same learners for scikit-learn
``explain``      SHAP and Break Down, for any ranker
``uncertainty``  DeepGini, entropy and other metrics
``stats``        APFD and its relatives, tests and effect sizes
``video``        Features of video clips
===============  ==============================================================

Wherever data is wanted, give a NumPy array, a pandas, Polars or Arrow table, a dict of
columns, or a file's path. Columns, ids and joins follow the command line's rules. A message
that names an option such as ``--id-column`` means the keyword ``id_column``.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import DataError, Error, FileError, Note, SettingError, UndefinedError

if TYPE_CHECKING:
    from . import estimators as estimators
    from . import explain, history, inputs, labels, rankers, stats, uncertainty, video

    __version__: str

__all__ = [
    "DataError",
    "Error",
    "FileError",
    "Note",
    "SettingError",
    "UndefinedError",
    "explain",
    "history",
    "inputs",
    "labels",
    "rankers",
    "stats",
    "uncertainty",
    "video",
]


def __getattr__(name: str) -> Any:
    # Modules load on first use, so that the command and the pytest plugin start without NumPy.
    if name == "__version__":
        return import_module("._native", __name__).__version__
    if name in __all__ or name == "estimators":
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
