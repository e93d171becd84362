"""A source file in; its compile errors, or else what the checks find, out."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from scenarist.front.link.linker import link
from scenarist.front.link.setup import Setup
from scenarist.front.sources import Files
from scenarist.front.typecheck.checker import check
from scenarist.front.typecheck.early import early
from scenarist.linter.context import Context
from scenarist.linter.registry import Check, all_checks
from scenarist.linter.suppressions import faulty_comments, unsilenced
from scenarist.support.diagnostics import Diagnostic, Report, SourceFile, Span, UsageError


def findings(
    path: Path,
    files: Files,
    first: Setup,
    only_errors: bool = False,
    only_first: bool = False,
    checks: list[Check] | None = None,
) -> list[Diagnostic]:
    """Looks at this set-up, and at others that reach the target's own variants and `when` blocks.

    With `only_errors`, no check runs: the result is what would stop the game from compiling.
    With `only_first`, no other set-up is looked at. With `checks`, only those run.
    """
    found: dict[Diagnostic, Diagnostic] = {}
    wanted = [] if only_errors else all_checks() if checks is None else checks
    setups, covered, seen = [first], set[Span](), set[int]()
    read, own, compiles = set[SourceFile](), set[SourceFile](), True
    for setup in setups:
        report, checked = Report(), list[Diagnostic]()
        with report.recovering(), nullcontext() if setup is first else suppress(UsageError):
            target = files.parsed(path)
            assert target is not None
            linked = link(target, None, files, setup, report, early)
            if setup is first or not linked.branches.taken <= covered:
                covered |= linked.branches.taken
                changes = [] if only_first else linked.branches.changes
                setups += [new for new in map(setup.joined, changes) if new not in setups]
                read |= {parsed.file for parsed in linked.files}
                own |= linked.own
                program = check(linked, None, report)
                new = [d for d in linked.written if d.span.file in linked.own and id(d) not in seen]
                seen.update(map(id, new))
                context = Context(path, files, setup is first, linked, program, new)
                checked = [one for run in wanted for one in run(context)]
        compiles = compiles and not report.diagnostics
        for one in report.diagnostics + checked:
            found.setdefault(one, one if setup is first else replace(one, hint=f"{one.hint} (With {setup}.)"))
    left = unsilenced(found.values(), read)
    for file in () if only_errors else own:
        left += faulty_comments(
            file, list(found), is_complete=compiles and first == Setup() and checks is None and not only_first
        )
    return in_order(left)


def in_order(found: list[Diagnostic]) -> list[Diagnostic]:
    return sorted(found, key=lambda one: (one.place.file, one.place.line, one.place.column))
