"""The `entaildb` command, which the compiled module holds."""

import signal
import sys

from . import _native


def main() -> int:
    # The command tidies up after Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv)


if __name__ == "__main__":
    sys.argv[0] = "entaildb"
    sys.exit(main())
