"""The command line. Only this package prints."""

import os
import sys

from scenarist.cli import output
from scenarist.cli.commands import app
from scenarist.diagnostics import Diagnostic, Place, ScenarioError, UsageError


def main() -> None:
    try:
        app(prog_name="scenarist")
    except ScenarioError as problem:
        output.failure(problem.diagnostics, as_json="--json" in sys.argv)
        sys.exit(1)
    except UsageError as problem:
        output.wrong_call(str(problem), as_json="--json" in sys.argv)
        sys.exit(2)
    except BrokenPipeError:
        # Python flushes standard output once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as problem:
        if os.environ.get("SCENARIST_DEBUG"):
            raise
        message = f"scenarist itself has failed: {type(problem).__name__}: {problem}"
        hint = "Please report this with your files. SCENARIST_DEBUG=1 shows where it happened."
        output.failure([Diagnostic("internal", message, Place("scenarist"), hint)], "--json" in sys.argv)
        sys.exit(1)
