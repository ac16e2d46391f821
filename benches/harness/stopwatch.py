"""Runs a program once, and reports its time and peak memory: `stopwatch.py FOLDER WORD...`."""

import resource
import subprocess
import sys

from harness import fastest, report

folder, *words = sys.argv[1:]
seconds, run = fastest(1, lambda: subprocess.run(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE))
if run.returncode:
    sys.exit(run.stderr.decode())
report(seconds=seconds, megabytes=resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
