"""The command line. Only this package prints."""

import os
import sys

import typer

from scenarist.cli import output
from scenarist.cli.commands import app
from scenarist.diagnostics import Diagnostic, Place, ScenarioError, UsageError
from scenarist.nesting import with_room


def main() -> None:
    try:
        status = with_room(lambda: _run(as_json="--json" in sys.argv))
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    sys.exit(status)


def _run(as_json: bool) -> int:
    try:
        return int(app(sys.argv[1:] or ["--help"], prog_name="scenarist", standalone_mode=False) or 0)
    except ScenarioError as problem:
        output.failure(problem.diagnostics, as_json)
        return 1
    except UsageError as problem:
        output.wrong_call(str(problem), as_json)
        return 2
    except typer.TyperException as problem:
        said = problem.format_message().replace("Value error, ", "").replace("Input should", "it should")
        output.wrong_call(f"{said}{'' if said[-1] in '.?' else '.'} See 'scenarist --help'.", as_json)
        return 2
    except BrokenPipeError:
        raise
    except Exception as problem:
        if os.environ.get("SCENARIST_DEBUG"):
            raise
        message = f"scenarist itself has failed: {type(problem).__name__}: {problem}"
        hint = "Please report this with your files. SCENARIST_DEBUG=1 shows where it happened."
        output.failure([Diagnostic("internal", message, Place("scenarist"), hint)], as_json)
        return 1
