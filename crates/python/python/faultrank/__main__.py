"""The ``faultrank`` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs the command with this process's arguments."""
    # Python's own handler would only act once the command had returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command(["faultrank", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
