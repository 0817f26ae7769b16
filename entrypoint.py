"""The action's entry point."""

from gate.action import main

if __name__ == "__main__":
    main()
