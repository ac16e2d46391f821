"""What the Python peers share. Each prints one JSON object with `report`."""

import json
import os
import re
import time
from pathlib import Path

THREADS = int(os.environ["OMP_NUM_THREADS"])


def fastest(runs, work):
    """The shortest time in seconds that `work` takes in `runs` runs, and its last result."""
    best = float("inf")
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def peak_megabytes():
    """The most memory that this process has held."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def report(**figures):
    print(json.dumps(figures))
