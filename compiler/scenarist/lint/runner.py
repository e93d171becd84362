"""A source file in; its compile errors, or else what the checks find, out."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from scenarist.check.checker import check
from scenarist.diagnostics import Diagnostic, Report, Span, UsageError
from scenarist.link.linker import link
from scenarist.link.setup import Setup
from scenarist.lint.context import Context
from scenarist.lint.registry import all_checks
from scenarist.sources import Files


def findings(path: Path, files: Files, first: Setup, only_errors: bool = False) -> list[Diagnostic]:
    """Looks at this set-up, and at others that reach the target's own variants and `when` blocks.

    With `only_errors`, no check runs: the result is what would stop the game from compiling.
    """
    found: dict[Diagnostic, Diagnostic] = {}
    setups, covered = [first], set[Span]()
    for setup in setups:
        report, checked = Report(), list[Diagnostic]()
        with report.recovering(), nullcontext() if setup is first else suppress(UsageError):
            target = files.parsed(path)
            assert target is not None
            linked = link(target, None, files, setup, report)
            if setup is first or not linked.branches.taken <= covered:
                covered |= linked.branches.taken
                setups += [new for new in map(setup.joined, linked.branches.changes) if new not in setups]
                context = Context(path, files, setup, setup is first, linked, check(linked, None, report))
                checked = [] if only_errors else [one for run in all_checks() for one in run(context)]
        for one in report.diagnostics + checked:
            found.setdefault(one, one if setup is first else replace(one, hint=f"{one.hint} (With {setup}.)"))
    return sorted(found.values(), key=lambda one: (one.place.file, one.place.line, one.place.column))
