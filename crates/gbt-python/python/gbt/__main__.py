"""The `gbt` command, and `python -m gbt`."""

import sys

from gbt import _native


def main() -> int:
    return _native.command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
