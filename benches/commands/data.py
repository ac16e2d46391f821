"""Writes one kind of data at size 0, 1 or 2: `data.py KIND SIZE FOLDER`."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import report

rng = np.random.default_rng(0)


def table(rows):
    import lightgbm

    x = rng.standard_normal((rows, 50), np.float32)
    failed = x[:, :10].sum(1) + 2 * x[:, 10] * x[:, 11] + rng.logistic(size=rows) > 2
    frame = pl.DataFrame(x)
    lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(x, failed, feature_name=frame.columns)).save_model("lightgbm.txt")
    frame = frame.with_row_index("id").with_columns(failed=failed.astype(int))
    frame.write_csv("features.csv")
    frame.head(rows // 10).write_csv("tenth.csv")
    return dict(description=f"{rows:,} × 50")


def subject(rows):
    labels = rng.integers(10, size=rows)
    np.save("logits", rng.standard_normal((rows, 10), np.float32) + 2 * np.eye(10, dtype=np.float32)[labels])
    np.save("embeddings", rng.standard_normal((rows, 64), np.float32) + rng.standard_normal((10, 64), np.float32)[labels] / 3)
    np.save("labels", labels)
    np.save("some", np.where(rng.random(rows) < 0.7, labels, -1))
    return dict(description=f"{rows:,} inputs")


def history(tests, builds=200):
    """One test in fifty is fragile, and a failure tends to last."""
    failing, verdicts = np.zeros(tests, bool), []
    for _ in range(builds):
        failing = rng.random(tests) < np.where(failing, 0.6, np.where(np.arange(tests) % 50, 0.0005, 0.05))
        verdicts.append(np.where(failing, "fail", "pass"))
    seconds = np.tile(rng.lognormal(size=tests), builds) * rng.uniform(0.9, 1.1, tests * builds)
    names = [f"shop.module{test // 40}::handles_case_{test}" for test in range(tests)]
    columns = dict(build=np.arange(builds).repeat(tests), test=names * builds, verdict=np.concatenate(verdicts))
    pl.DataFrame(columns | dict(duration=seconds.round(3))).write_csv("runs.csv")
    return dict(description=f"{tests:,} tests × {builds} builds")


def reports(files):
    Path("reports").mkdir()
    for file in range(files):
        failures = np.where(rng.random(20) < 0.02, '<failure message="expected 1">at Shop.java:12</failure>', "")
        cases = [f'<testcase classname="shop.Class{file}Test" name="case{at}" time="{rng.random():.3f}">{failure}</testcase>' for at, failure in enumerate(failures)]
        Path(f"reports/TEST-{file}.xml").write_text("\n".join([f'<testsuite name="Class{file}Test">', *cases, "</testsuite>"]))
    return dict(description=f"{files:,} JUnit files")


def suite(tests):
    """The program fails when a is over b + 20, and one label in twenty is wrong."""
    a, b = np.r_[[[90, 5]], rng.integers(100, size=(tests - 1, 2))].T
    truth = a > b + 20
    given = truth ^ (np.arange(tests) % 20 == 7)
    pl.DataFrame(dict(a=a, b=b, output=a + b, label=np.where(given, "fail", "pass"))).write_csv("suite.csv")
    pl.DataFrame(dict(row=np.arange(tests), label=np.where(truth, "fail", "pass"))).write_csv("answers.csv")
    return dict(description=f"{tests:,} tests")


def growing_suite(tests: int) -> dict[str, str]:
    return suite(tests)


def columns(count: int, tests: int = 50, builds: int = 30) -> dict[str, str]:
    """A short history with many feature columns of the user's own, and the next build's list."""
    names = [f"f{column}" for column in range(count)]
    test = np.tile(np.arange(tests), builds)
    failed = rng.random(len(test)) < np.where(test < 5, 0.3, 0.01)
    runs = pl.DataFrame(rng.integers(100, size=(len(test), count)), schema=names, orient="row")
    runs = runs.with_columns(test=pl.Series([f"t{number}" for number in test]))
    runs.head(tests).write_csv("list.csv")
    build, verdict = np.arange(builds).repeat(tests), pl.Series(np.where(failed, "fail", "pass"))
    runs.with_columns(build=build, verdict=verdict, duration=1 + test % 7).write_csv("runs.csv")
    return dict(description=f"{count:,} columns", options="--features " + ",".join(names))


def program(budget):
    for name, result in [("buggy", "$1 + $2 + ($1 > 5)"), ("correct", "$1 + $2")]:
        Path(name).write_text(f"#!/usr/bin/awk -f\n{{ print {result} }}\n")
        Path(name).chmod(0o755)
    return dict(description=f"{budget} labels", options=f"--budget {budget}")


def clips(count, seconds=3):
    Path("clips").mkdir()
    source = f"testsrc2=size=640x360:rate=25:duration={seconds}"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, "-preset", "ultrafast", "clips/0.mp4"], check=True)
    for copy in range(1, count):
        Path(f"clips/{copy}.mp4").write_bytes(Path("clips/0.mp4").read_bytes())
    return dict(description=f"{count} × {seconds} s at 360p")


def film(seconds):
    return clips(1, seconds)


SIZES = {
    table: [300, 20_000, 200_000],
    subject: [300, 2000, 20_000],
    history: [50, 500, 5000],
    reports: [10, 500, 5000],
    suite: [21, 50, 500],
    growing_suite: [20, 200, 2000],
    columns: [10, 100, 1000],
    program: [5, 20, 200],
    clips: [1, 5, 50],
    film: [3, 60, 600],
}

write = globals()[sys.argv[1]]
os.chdir(sys.argv[3])
report(**write(SIZES[write][int(sys.argv[2])]))
