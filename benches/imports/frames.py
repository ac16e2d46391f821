"""Random data frames, with every kind of column that LightGBM or XGBoost can be trained on."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd

T = TypeVar("T")

# XGBoost takes only categories of text and of integers.
CATEGORIES: dict[str, list[Any]] = {
    "words": ["red", "green", "blue", "teal", "grey", "pink"],
    "postcodes": ["80331", "01067", "10115", "20095", "04109", "50667"],
    "digits": ["3", "1", "0", "2", "5", "4"],
    "versions": ["1.1", "1.10", "1.2", "2", "2.0", "1e3"],
    "awkward": ["NA", "null", "a,b", 'say "x"', "None", "nan"],
    "padded": [" a", "b ", "A", "'=c", "-d", "a "],
    "blank": ["", "a", "b", "c", "d", "e"],
    "accents": ["Bonn", "Köln", "München", "東京", "Ulm", "Łódź"],
    "many": [f"shop {number}" for number in range(150)],
    "tens": [30, 10, 50, 20, 60, 40],
    "from one": [1, 2, 3, 4, 5, 6],
    "positions": [0, 1, 2, 3, 4, 5],
    "permuted": [1, 0, 2, 4, 3, 5],
    "negative": [-1, 7, -20, 0, 3, -999],
    "huge": [10**12, 5, 2**40, 10**15 + 1, 10**15, 2**32],
}
LIGHTGBM_CATEGORIES: dict[str, list[Any]] = {
    "fractions": [0.5, -2.25, 1e-7, 3.0, 0.1, 1e20],
    "true first": [True, False],
    "false first": [False, True],
    "mixed": [1, "a", 2.5, "b", -3, "c"],
}


def pick(random: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(random.integers(len(choices)))]


def numeric_column(random: np.random.Generator, rows: int) -> Any:
    normal = random.normal(size=rows)
    blank = random.random(rows) < 0.15
    small = random.integers(0, random.integers(2, 7), rows)
    kinds = [
        normal,
        normal.astype(np.float32),
        np.where(blank, np.nan, normal.round(1)),
        np.where(blank, 0.0, normal),
        np.where(blank, -999.0, normal),
        small,
        pd.Series(small, dtype="Int64").mask(blank),
        normal > 0,
    ]
    return pick(random, kinds)


def categorical_column(random: np.random.Generator, rows: int, values: list[Any]) -> pd.Categorical:
    count = random.integers(2, len(values) + 1)
    # Some categories are declared and never occur, and some rows have none.
    occurring = count - int(count > 2 and random.random() < 0.25)
    codes = np.where(random.random(rows) < pick(random, [0, 0.1]), -1, random.integers(0, occurring, rows))
    return pd.Categorical.from_codes(codes, values[:count], ordered=bool(random.random() < 0.25))


def random_frame(random: np.random.Generator, tool: str) -> pd.DataFrame:
    rows = int(random.integers(300, 700))
    kinds = list((CATEGORIES | (LIGHTGBM_CATEGORIES if tool == "LightGBM" else {})).values())
    columns = [numeric_column(random, rows) for _ in range(random.integers(1, 5))]
    columns += [categorical_column(random, rows, pick(random, kinds)) for _ in range(random.integers(0, 4))]
    spelling = pick(random, ["f{}", "feature {}", "Größe_{}"])
    order = random.permutation(len(columns))
    return pd.DataFrame({spelling.format(place): columns[column] for place, column in enumerate(order)})


def signal(random: np.random.Generator, frame: pd.DataFrame) -> np.ndarray:
    """A noisy score on which every column has an effect, and so has its being missing."""
    total = random.normal(size=len(frame)) / 2
    for name in frame:
        column = frame[name]
        if isinstance(column.dtype, pd.CategoricalDtype):
            total += random.normal(size=len(column.cat.categories) + 1)[column.cat.codes]
        else:
            total += np.sin(column.astype(float).fillna(2.0).to_numpy()) * random.normal()
    return total
