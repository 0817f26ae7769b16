"""The action's entry point."""

import sys

from gate.action import main

if __name__ == "__main__":
    sys.exit(main())
