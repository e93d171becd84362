"""Everything that reaches the terminal. Authors' text is always shown as text, never as markup."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from scenarist.support.diagnostics import Diagnostic, Place
from scenarist.support.widths import columns_of

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold blue"}
_LONGEST_EXCERPT = 160


class Text(NamedTuple):
    plain: str
    style: str


def text(words: object, style: str = "") -> Text:
    return Text(_CONTROLS.sub(lambda found: " " if found[0] == "\t" else "\ufffd", str(words)), style)


def say(*parts: object, style: str = "", errors: bool = False) -> None:
    texts = [part if isinstance(part, Text) else text(part, style) for part in parts]
    stream = sys.stderr if errors else sys.stdout
    if stream.isatty():
        import rich.console
        import rich.text

        rich.console.Console(stderr=errors, soft_wrap=True).print(rich.text.Text.assemble(*texts))
    else:
        encoding = stream.encoding or "utf-8"
        print("".join(part.plain for part in texts).encode(encoding, "replace").decode(encoding), file=stream)


def table(rows: Iterable[Sequence[object]], indent: str = "", right: Sequence[int] = ()) -> None:
    cells = [[text(cell).plain for cell in row] for row in rows]
    widths = [max(map(columns_of, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - columns_of(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [gaps[n] + cell if n in right else cell + gaps[n] for n, cell in enumerate(row)]
        say((indent + "  ".join(padded)).rstrip())


def as_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def wrote(file: Path, in_json: bool, **more: object) -> None:
    if in_json:
        as_json({"file": str(file), **more})
    else:
        say(f"Wrote {file}.")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def where(place: Place) -> str:
    is_near = Path(place.file).is_absolute() and Path(place.file).is_relative_to(Path.cwd())
    return f"{os.path.relpath(place.file) if is_near else place.file}:{place.line}:{place.column}"


def diagnostic(found: Diagnostic, errors: bool = True) -> None:
    place, style = found.place, _STYLES[found.severity]
    say(text(f"{found.severity}[{found.code}]", style), text(f": {found.message}", "bold"), errors=errors)
    margin = " " * len(str(place.line))
    say(text(f"{margin}--> ", "blue"), where(place), errors=errors)
    if place.excerpt.strip():
        skipped = max(0, place.column - _LONGEST_EXCERPT // 2) if len(place.excerpt) > _LONGEST_EXCERPT else 0
        shown, start = place.excerpt[skipped:][:_LONGEST_EXCERPT], place.column - 1 - skipped
        marks = " " * columns_of(text(shown[:start]).plain) + "^" * max(
            1, columns_of(shown[start:][: place.width])
        )
        say(text(f"{place.line} | ", "blue"), shown, errors=errors)
        say(text(f"{margin} | ", "blue"), text(marks, style), errors=errors)
    for note, other in found.related:
        say(text(f"{margin} = ", "blue"), f"{note} ({where(other)})", errors=errors)
    if found.seed is not None:
        say(
            text(f"{margin} = ", "blue"),
            f"seed {found.seed}: 'scenarist run' with --seed {found.seed} shows this game",
            errors=errors,
        )
    say(text(f"{margin} = hint: ", "green"), found.hint, "\n", errors=errors)


def failure(found: Sequence[Diagnostic], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"diagnostics": [one.to_json() for one in found]}, indent=2))
        return
    for one in found:
        diagnostic(one)
    say(f"{plural(len(found), 'error')}.", style="bold red", errors=True)


def wrong_call(message: str, as_json: bool) -> None:
    if as_json:
        failure([Diagnostic("usage", message, Place(""), "See 'scenarist --help'.")], as_json)
    else:
        say(text("error", "bold red"), f": {message}", errors=True)


@contextmanager
def progress(doing: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Gives a function that advances a bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    with staged_progress(doing, total) as tell:
        yield lambda done: tell(doing, done)


@contextmanager
def staged_progress(doing: str, total: float | None) -> Iterator[Callable[[str, float], None]]:
    """The function also takes what is being done by now. With no terminal, each stage gets a line."""
    if not sys.stderr.isatty():
        stage, so_far = doing, 0.0

        def tell(now: str, done: float) -> None:
            nonlocal stage, so_far
            if now != stage:
                say(f"{now} ({so_far / total:.0%})" if total else now, errors=True)
            stage, so_far = now, so_far + done

        say(doing, errors=True)
        yield tell
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=total)
        yield lambda now, done: bar.update(task, advance=done, description=escape(text(now).plain))
