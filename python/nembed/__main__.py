"""The `nembed` command, also run by `python -m nembed`."""

import signal
import sys

from . import _core


def main() -> int:
    # The command has its own handler, which removes unfinished files.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run(["nembed", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
