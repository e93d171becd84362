import sys


def main() -> None:
    try:
        # Importing takes long enough for a Ctrl-C to land in it.
        from scenarist import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
