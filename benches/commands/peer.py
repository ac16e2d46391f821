"""Does one command's work in Python, on what `data.py` wrote: `peer.py FUNCTION FOLDER`."""

import os
import sqlite3
import sys
from pathlib import Path
from xml.etree import ElementTree

import lightgbm
import polars as pl
from harness import THREADS, fastest, peak_megabytes, report


def train():
    frame = pl.read_csv("features.csv")
    data = lightgbm.Dataset(frame.drop("id", "failed").to_numpy(), frame["failed"].to_numpy())
    lightgbm.train({"objective": "binary", "num_threads": THREADS, "verbose": -1}, data).save_model("peer.txt")


def predict(path, **what):
    frame, model = pl.read_csv(path), lightgbm.Booster(model_file="lightgbm.txt")
    values = model.predict(frame[model.feature_name()].to_numpy(), num_threads=THREADS, **what)
    pl.DataFrame(values).insert_column(0, frame["id"]).write_csv(os.devnull)


def store(runs):
    with sqlite3.connect("peer.db") as connection:
        connection.execute("create table runs (build, test, verdict, duration)")
        connection.executemany("insert into runs values (?, ?, ?, ?)", runs)


def junit_runs():
    for path in Path("reports").rglob("*.xml"):
        for case in ElementTree.parse(path).iter("testcase"):
            verdict = "pass" if case.find("failure") is None else "fail"
            yield 1, f"{case.get('classname')}::{case.get('name')}", verdict, float(case.get("time"))


WORK = {
    "train": train,
    "score": lambda: predict("features.csv", raw_score=True),
    "explain": lambda: predict("tenth.csv", pred_contrib=True),
    "import": lambda: store(pl.read_csv("runs.csv").iter_rows()),
    "export": lambda: pl.read_database("select * from runs", sqlite3.connect("peer.db")).write_csv(os.devnull),
    "record": lambda: store(junit_runs()),
}

os.chdir(sys.argv[2])
report(seconds=fastest(1, WORK[sys.argv[1]])[0], megabytes=peak_megabytes())
