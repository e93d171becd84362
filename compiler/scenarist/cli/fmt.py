"""The `fmt` command."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from click.exceptions import Exit

from scenarist.cli import flags, output
from scenarist.cli.parameters import Argument, Option
from scenarist.front import sources
from scenarist.support import cache
from scenarist.support.diagnostics import Report, UsageError
from scenarist.support.outputs import Kind, Output


def fmt(
    paths: Annotated[Sequence[Path], Argument(help="Files and folders.")],
    check: Annotated[bool, Option("--check", help="Change nothing; fail if a file would change.")] = False,
    as_json: flags.Json = False,
) -> None:
    files = list({os.path.realpath(file): file for path in paths for file in _files(path)}.values())
    changed, report = [], Report()
    with output.progress("Formatting", len(files)) as advance:
        for file in files:
            with report.recovering():
                if (data := _formatted(file)) is not None:
                    if not check:
                        with Output(file, Kind.SOURCE, force=True).writing() as written:
                            written.buffer.write(data)
                    changed.append(file)
            advance(1)
    if as_json:
        found = [one.to_json() for one in report.diagnostics]
        output.as_json({"files": len(files), "changed": list(map(str, changed)), "diagnostics": found})
    else:
        for one in report.diagnostics:
            output.diagnostic(one)
        for file in changed:
            output.say(f"{'Would reformat' if check else 'Reformatted'} {file}.")
        faulty = len({one.place.file for one in report.diagnostics})
        summary = (
            f"{len(changed)} of {output.plural(len(files), 'file')} {'would change' if check else 'changed'}."
        )
        output.say(summary, f" {output.plural(faulty, 'file')} could not be formatted." if faulty else "")
    raise Exit(bool(report.diagnostics) or (check and bool(changed)))


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        if found := sources.files_in(path):
            return found
        raise UsageError(f"The folder '{path}' holds no source file.")
    if not path.is_file():
        raise UsageError(f"There is no file or folder '{path}'.")
    if path.suffix.lower() not in sources.ENDINGS:
        raise UsageError(f"'{path}' is not a .scn or .yaml file.")
    return [path]


def _formatted(file: Path) -> bytes | None:
    """None if the file has the layout already."""
    from scenarist.tools.forms.formatter import format_bytes

    data, path = sources.read_bytes(file) or b"", os.path.abspath(file)
    new = cache.cached(("formatted", file.suffix, sources.digest(data)), lambda: format_bytes(data, path))
    return None if new == data else new
