"""Times one peer on one file: peer.py TOOL FILE RUNS."""

import sys

import numpy as np
from harness import fastest, peak_megabytes, report

tool, path, runs = sys.argv[1:]

if tool == "pandas":
    import pandas as pd

    def read():
        return pd.read_csv(path)
elif tool == "Polars":
    import polars as pl

    def read():
        return pl.read_csv(path)
elif ", " in tool:
    from formats import READERS

    def read():
        return READERS[tool](path)
else:

    def read():
        array = np.load(path)
        return array.astype(np.float32) if array.dtype == np.float16 else array


seconds, rows = fastest(int(runs), lambda: len(read()))
report(seconds=seconds, rows=rows, megabytes=peak_megabytes())
