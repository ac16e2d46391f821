"""Times one peer on one file: peer.py TOOL FILE RUNS."""

import sys

import numpy as np
from harness import fastest, report

tool, path, runs = sys.argv[1:]

if tool == "pandas":
    import pandas as pd

    def read():
        return pd.read_csv(path)
elif tool == "Polars":
    import polars as pl

    def read():
        return pl.read_csv(path)
else:

    def read():
        array = np.load(path)
        return array.astype(np.float32) if array.dtype == np.float16 else array


seconds, rows = fastest(int(runs), lambda: len(read()))
with open("/proc/self/status") as status:
    peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
report(seconds=seconds, rows=rows, peak_kb=peak)
