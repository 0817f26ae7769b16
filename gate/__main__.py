import gc

lazy from gate import cli


def main() -> None:
    # A run makes millions of objects and hardly a cycle, so searching for cycles only costs time, even in imports.
    gc.disable()
    cli.main()


if __name__ == "__main__":
    main()
