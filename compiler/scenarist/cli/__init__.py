"""The command line. Only this package prints."""

import errno
import os
import sys
from contextlib import suppress

import click

from scenarist.cli import interrupts, output
from scenarist.cli.commands import app
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError, UsageError
from scenarist.support.nesting import with_room

_NO_OUTLET = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NONSENSE = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


def main() -> None:
    interrupts.watch()
    for name in ("stdout", "stderr"):
        # The shell may have closed it.
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    try:
        status = with_room(lambda: _run(as_json="--json" in sys.argv))
        sys.stdout.flush()
    except OSError as problem:
        _give_up_output(problem)
        status = 1
    sys.exit(status)


def _give_up_output(problem: OSError) -> None:
    if not isinstance(problem, BrokenPipeError):
        with suppress(OSError):
            output.wrong_call(f"The output cannot be written: {problem.strerror}.", as_json=False)
            sys.stderr.flush()
    # Python flushes both once more on its way out.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _unforeseen(problem: Exception) -> Diagnostic:
    from scenarist.runtime.compiled.verify import OPENED, damaged

    # A file's code can put any figure in any field, and no check before it runs can tell.
    if OPENED and isinstance(problem, _NONSENSE):
        return damaged(OPENED[-1], "compiled game", "what its code does makes no sense").diagnostics[0]
    message = f"scenarist itself has failed: {type(problem).__name__}: {problem}"
    hint = "Please report this with your files. SCENARIST_DEBUG=1 shows where it happened."
    return Diagnostic("internal", message, Place("scenarist"), hint)


def _run(as_json: bool) -> int:
    try:
        with app.make_context("scenarist", sys.argv[1:] or ["--help"]) as call:
            app.invoke(call)
        return 0
    except click.exceptions.Exit as leaving:
        return int(leaving.exit_code)
    except KeyboardInterrupt:
        return 130
    except ScenarioError as problem:
        output.failure(problem.diagnostics, as_json)
        return 1
    except UsageError as problem:
        output.wrong_call(str(problem), as_json)
        return 2
    except click.ClickException as problem:
        said = problem.format_message()
        output.wrong_call(f"{said}{'' if said[-1] in '.?)' else '.'} See 'scenarist --help'.", as_json)
        return 2
    except Exception as problem:
        if os.environ.get("SCENARIST_DEBUG") or (
            isinstance(problem, OSError) and problem.errno in _NO_OUTLET
        ):
            raise
        output.failure([_unforeseen(problem)], as_json)
        return 1
