"""A line of progress that only long work gets to show."""

import sys
import time

PATIENCE_SECONDS = 0.6


class Bar:
    """Writes to standard error in a terminal or a notebook, and clears itself."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._width = 0
        stream = sys.stderr
        self._is_watched = stream is not None and (stream.isatty() or "ipykernel" in sys.modules)

    def show(self, stage: str, done: int, total: int) -> None:
        seconds = time.monotonic() - self._start
        if self._is_watched and stage and seconds > PATIENCE_SECONDS:
            line = f"{stage}: {done}/{total}, {seconds:.0f} s"
            self._width = max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
