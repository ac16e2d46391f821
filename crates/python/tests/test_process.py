"""The package among threads, signals, forks and workers."""

import multiprocessing
import runpy
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client

from faultrank import rankers, video


def test_importing_loads_no_other_library():
    code = (
        "import sys, faultrank.inputs; print(*{'pandas', 'sklearn', 'pyarrow', 'scipy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_ctrl_c_stops_training_that_would_take_hours(examples):
    # A shell starts its background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can only fire if training has released the GIL.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        rankers.train(np.tile(examples[0], (200, 1)), np.arange(120_000) % 7 == 0, trees=100_000)


def _train_and_score(examples):
    return rankers.train(*examples, ranker="forest").score(examples[0])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_can_work_after_its_parent_has(examples):
    expected = _train_and_score(examples)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(_train_and_score, [examples]).get(120), expected)


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(str(Path(__file__).parents[1] / "examples" / "on_dask.py"))


@pytest.fixture(scope="module")
def cluster():
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        yield client


def test_two_workers_score_a_parquet_data_set(examples, example, cluster, tmp_path):
    table = pd.DataFrame(examples[0], columns=list("abcd"))
    model = rankers.train(table, examples[1])
    for part, rows in table.assign(id=[f"row {row}" for row in table.index]).groupby(table.index // 150):
        rows.to_parquet(tmp_path / f"part-{part}.parquet", index=False)
    scored = example["score_data_set"](cluster, model, tmp_path)
    assert list(scored["id"]) == [f"row {row}" for row in table.index]
    np.testing.assert_array_equal(scored["score"], model.score(table))


def test_two_workers_extract_clips_features(example, cluster, tmp_path):
    for source in ("testsrc", "mandelbrot", "life"):
        clip = ["-f", "lavfi", "-i", f"{source}=size=64x64", "-t", "1", tmp_path / f"{source}.avi"]
        subprocess.run(["ffmpeg", "-v", "error", *clip], check=True)
    found = example["clip_features"](cluster, tmp_path, backbone=None, clips_per_task=2, cache=False)
    expected = video.features(tmp_path, backbone=None, cache=False)
    assert found.ids == expected.ids == ["life.avi", "mandelbrot.avi", "testsrc.avi"]
    np.testing.assert_array_equal(found.temporal, expected.temporal)
