"""Writes a file of one shape as its usual tool does: formats.py SHAPE FILE. Also the peers' readers."""

import sys
from collections.abc import Callable, Sized
from importlib import import_module

import numpy as np
import polars as pl

READERS: dict[str, Callable[[str], Sized]] = {
    "Polars, Parquet": pl.read_parquet,
    "Polars, Parquet to NumPy": lambda path: pl.read_parquet(path).drop("id").to_numpy(),
    "Polars, IPC to NumPy": lambda path: pl.read_ipc(path).drop("id").to_numpy(),
    "Polars, JSON Lines": pl.read_ndjson,
    # Imported late, so that it does not count towards the memory of Polars.
    "pandas, workbook": lambda path: import_module("pandas").read_excel(path),
}
RANDOM = np.random.default_rng(0)


def ids(rows: int) -> pl.Series:
    return pl.Series("id", [f"item{row}" for row in range(rows)])


def columns(rows: int, width: int) -> pl.DataFrame:
    return pl.DataFrame(RANDOM.normal(size=(rows, width))).insert_column(0, ids(rows))


def lists(rows: int, width: int) -> pl.DataFrame:
    values = pl.Series("values", RANDOM.normal(size=(rows, width)).astype(np.float32))
    return pl.DataFrame([ids(rows), values.arr.to_list()])


def history(rows: int) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "build": np.arange(rows) // 5000,
            "test": [f"suite{row % 40}::case_{row % 5000}" for row in range(rows)],
            "verdict": np.where(RANDOM.random(rows) < 0.02, "failed", "passed"),
            "duration": RANDOM.uniform(0, 30, rows).round(3),
        }
    )


def write_workbook(path: str) -> None:
    with open(path, "wb") as file:
        columns(20_000, 10).to_pandas().to_excel(file, index=False)


WRITERS: dict[str, Callable[[str], None]] = {
    "columns": lambda path: columns(100_000, 50).write_parquet(path),
    "pandas": lambda path: columns(1_000_000, 50).to_pandas().to_parquet(path),
    "wide": lambda path: columns(2_000, 2_500).write_parquet(path),
    "lists": lambda path: lists(50_000, 512).write_parquet(path),
    "history": lambda path: history(2_000_000).write_parquet(path),
    "arrow": lambda path: columns(100_000, 50).write_ipc(path),
    "jsonl": lambda path: lists(20_000, 128).write_ndjson(path),
    "xlsx": write_workbook,
}

if __name__ == "__main__":
    WRITERS[sys.argv[1]](sys.argv[2])
    print("{}")
