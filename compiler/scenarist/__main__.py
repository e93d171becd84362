import gc
import sys


def main() -> None:
    try:
        # Importing makes no garbage worth looking for, and takes long enough for a Ctrl-C to land in it.
        gc.disable()
        from scenarist import cli
        from scenarist.support.garbage import leave_first_compilations

        leave_first_compilations()
        gc.freeze()
        gc.enable()
        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        # Python would search all that is left for garbage on its way out, which takes a tenth of a lint.
        gc.freeze()


if __name__ == "__main__":
    main()
