"""The `lint` command."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from click.exceptions import Exit

from scenarist import pipeline
from scenarist.cli import flags, output
from scenarist.cli.github import annotation
from scenarist.cli.parameters import Argument, Option
from scenarist.front import sources
from scenarist.front.link.setup import Setup
from scenarist.support.diagnostics import Diagnostic, ScenarioError, UsageError, listing
from scenarist.support.garbage import collect_seldom

# A worker is slow to start, since it compiles the lexer again.
_LEAST_TARGETS_A_JOB = 2


class _Playing(NamedTuple):
    seed: int
    games: int | None
    saves: Path | None


def lint(
    targets: Annotated[Sequence[str], Argument(help="Files, folders or bundled names.")],
    setup: flags.SetUp,
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    play: Annotated[bool, Option("--play", help="Also play games, in search of faults.")] = False,
    seed: Annotated[int | None, Option(within=(0, 2**63 - 1), help="For --play: other games.")] = None,
    games: Annotated[int | None, Option(within=(1, 10**9), help="For --play: how many to try.")] = None,
    saves: Annotated[
        Path | None, Option(metavar="FOLDER", help="For --play: where to save the games that fault.")
    ] = None,
    form: Annotated[
        Literal["text", "json", "github"], Option("--format", help="github annotates a pull request.")
    ] = "text",
    jobs: flags.Jobs = None,
    as_json: flags.Json = False,
) -> None:
    if not play and (seed, games, saves) != (None, None, None):
        raise UsageError("--seed, --games and --saves are for --play. Add that too.")
    playing = _Playing(seed or 0, games, saves) if play else None
    paths = list(dict.fromkeys(path for target in targets for path in sources.targets_in(target)))
    found = list(
        dict.fromkeys(one for of_target in _linted(paths, setup, jobs, playing) for one in of_target)
    )
    if as_json or form == "json":
        output.as_json({"diagnostics": [one.to_json() for one in found]})
    else:
        for one in found:
            if form == "github":
                output.say(annotation(one))
            else:
                output.diagnostic(one, errors=False)
        _summary(found, len(paths))
    raise Exit(any(one.severity == "error" or (strict and one.severity == "warning") for one in found))


def _linted(
    paths: list[Path], setup: Setup, jobs: int | None, playing: _Playing | None
) -> list[list[Diagnostic]]:
    collect_seldom()
    jobs = min(jobs or os.cpu_count() or 1, len(paths) // _LEAST_TARGETS_A_JOB)
    found: dict[Path, list[Diagnostic]] = {}
    with ExitStack() as stack:
        results: Iterable[list[Diagnostic]] = (_of_target(path, setup, playing) for path in paths)
        order = paths
        if jobs > 1:
            from scenarist.support.workers import processes

            pool = stack.enter_context(processes(jobs))
            # One from each folder in turn, so that two workers seldom parse the same base game at once.
            folders = [list(group) for _, group in groupby(paths, lambda path: path.parent)]
            order = [path for turn in zip_longest(*folders) for path in turn if path]
            started = [pool.submit(_of_target, path, setup, playing) for path in order]
            results = (work.result() for work in started)
        advance = stack.enter_context(output.progress("Checking", len(paths)))
        for path, result in zip(order, results, strict=True):
            found[path] = result
            advance(1)
    return [found[path] for path in paths]


def _of_target(path: Path, setup: Setup, playing: _Playing | None) -> list[Diagnostic]:
    """One file that cannot be read does not hide what is wrong in the others."""
    try:
        found = pipeline.lint(path, setup)
        if playing is None or any(one.severity == "error" for one in found):
            return found
        from scenarist.tools.playtest.findings import playtest

        return found + playtest(path, setup, *playing)
    except ScenarioError as problem:
        return list(problem.diagnostics)


def _summary(found: list[Diagnostic], targets: int) -> None:
    counts = Counter[str](one.severity for one in found)
    said = [output.plural(counts[kind], kind) for kind in ("error", "warning", "note") if counts[kind]]
    style = "bold red" if counts["error"] else "bold yellow" if counts["warning"] else "green"
    output.say(
        f"{listing(said) or 'No errors or warnings'} in {output.plural(targets, 'target')}.", style=style
    )
