import io
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest


class Subject(NamedTuple):
    """A classifier of four classes, which is wrong mostly in one corner of its embeddings."""

    probabilities: np.ndarray
    embeddings: np.ndarray
    truth: np.ndarray
    #: The truth for the first 600 inputs, and -1 for the rest.
    labels: np.ndarray

    @property
    def wrong(self):
        return self.probabilities.argmax(axis=1) != self.truth


@pytest.fixture(scope="session")
def subject():
    random = np.random.default_rng(0)
    truth = random.integers(4, size=1500)
    embeddings = 3 * np.eye(4, 6)[truth] + random.normal(size=(1500, 6))
    logits = embeddings[:, :4].copy()
    logits[:, 0] += 4 * (embeddings[:, 5] > 1)
    probabilities = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    return Subject(probabilities, embeddings, truth, np.where(np.arange(1500) < 600, truth, -1))


@pytest.fixture(scope="session")
def examples():
    random = np.random.default_rng(1)
    features = random.normal(size=(600, 4))
    noise = random.normal(scale=0.3, size=600)
    return features, (features[:, 0] + features[:, 1] * features[:, 2] + noise > 0).astype(int)


@pytest.fixture
def command(tmp_path):
    """Runs the installed command in `tmp_path`, and gives its table."""

    def run(line, **arrays):
        for name, values in arrays.items():
            np.save(tmp_path / f"{name}.npy", values)
        arguments = [sys.executable, "-m", "faultrank", *line.split()]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return pd.read_csv(io.StringIO(done.stdout)) if done.stdout else None

    return run
