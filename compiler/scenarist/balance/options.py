"""The options that `tune` varies, and the lines that declare them."""

import re
from collections.abc import Sequence
from pathlib import Path

from scenarist.balance.data import LineEdit
from scenarist.front.link.linker import Linked, link
from scenarist.front.link.setup import Setup
from scenarist.front.sources import Files
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.parser import is_yaml
from scenarist.front.typecheck.early import early
from scenarist.language.make import unqualified
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.tables import OptionValue
from scenarist.support.diagnostics import Report, UsageError, listing, suggest

_YAML_LIST = re.compile(r"^declarations:.*?^( *)- ", re.MULTILINE | re.DOTALL)
_RANGE = re.compile(r"(-?[0-9]{1,18}) *\.\. *(-?[0-9]{1,18})(?: +by +([0-9]{1,18}))?")


def name_in(asked: str) -> str:
    return asked.partition("=")[0].strip()


def choices(path: Path, setup: Setup, game: Game, asked: Sequence[str]) -> dict[str, list[OptionValue]]:
    """Reads `NAME=LOW..HIGH`, `NAME=A,B,C`, or a bare `NAME` for all its values."""
    options, found = game.about.options, {}
    for words in asked:
        name, equals, wanted = (part.strip() for part in words.partition("="))
        if name not in options:
            if line := _line_that_fixes(path, setup, name):
                raise UsageError(
                    f"A 'set' line fixes the option '{name}', at {line}. Take it out to tune it."
                )
            useful = list(game.about.options_in_use)
            have = f"It has {listing(useful)}." if useful else "It has none."
            declare = f"To tune a figure, declare it like this: option {name or 'budget'}: 80..140 = 100"
            raise UsageError(
                f"This game has no option '{name}'. {suggest(name, options, f'{have} {declare}')}"
            )
        if options[name].unused:
            raise UsageError(f"Nothing in this game reads the option '{name}', so it makes no difference.")
        if name in found:
            raise UsageError(f"'{name}' is varied twice. Give it one --vary.")
        declared = list(options[name].values)
        found[name] = _among(name, wanted, declared) if equals else declared
    return found


def _linked(path: Path, setup: Setup) -> Linked:
    files = Files()
    target = files.parsed(path)
    assert target is not None
    return link(target, None, files, setup, Report(), early)


def _line_that_fixes(path: Path, setup: Setup, name: str) -> str | None:
    named = [one for one in _linked(path, setup).written if one.name == name]
    settings = [one for one in s.each(s.Setting, named) if not one.field]
    if not settings or not s.each(s.Option, named):
        return None
    place = settings[-1].span.place()
    return f"{Path(place.file).name}:{place.line}"


def _among(name: str, wanted: str, declared: list[OptionValue]) -> list[OptionValue]:
    figures = sorted(value for value in declared if isinstance(value, int))
    is_range = len(figures) > 2 and figures[-1] - figures[0] + 1 == len(figures)
    can_be = f"{figures[0]}..{figures[-1]}" if is_range else listing([str(v) for v in declared], "or")
    refusal = f"The option '{name}' can be {can_be}, not '{wanted}'."
    if not (ends := _RANGE.fullmatch(wanted)):
        named = {part.strip().lower() for part in wanted.split(",")}
        if not named <= {str(value).lower() for value in declared}:
            raise UsageError(f"{refusal} Write {name}=LOW..HIGH, or list values with commas.")
        return [value for value in figures or declared if str(value).lower() in named]
    low, high, step = int(ends[1]), int(ends[2]), int(ends[3] or 1)
    if low > high or not step:
        raise UsageError(f"'{wanted}' holds no values. Put the lower figure first, and step by at least 1.")
    inside: list[OptionValue] = [
        value for value in figures if low <= value <= high and (value - low) % step == 0
    ]
    if not inside or low < figures[0] or high > figures[-1]:
        raise UsageError(f"{refusal} Stay inside that, or widen the option where it is declared.")
    return inside


def changes(path: Path, setup: Setup, values: dict[str, OptionValue]) -> list[LineEdit]:
    """What makes these the target's own values. A base game's option is `set`, so that it stays as it is."""
    linked, made, settings = _linked(path, setup), [], []
    text = (linked.header.span.file.written or linked.header.span.file).text
    end, listed = len(text.rstrip().split("\n")), _YAML_LIST.search(text)
    for name, value in values.items():
        span = linked.settings.options[name].default.span
        if linked.about["options"][name]["default"] == value:
            continue
        # The target cannot name one that is hidden, so that changes where it is declared.
        if span.file in linked.own or name != unqualified(name):
            place = span.place()
            before, after = place.excerpt[: place.column - 1], place.excerpt[place.column - 1 + place.width :]
            made.append(
                LineEdit(
                    file=place.file,
                    line=place.line,
                    old=place.excerpt.rstrip(),
                    new=f"{before}{value}{after}".rstrip(),
                )
            )
        else:
            settings.append((name, value))
    lines = [f"set {name} = {value}" for name, value in settings]
    if lines and is_yaml(str(path)):
        lines = [] if listed else ["declarations:"]
        lines += [
            f"{listed[1] if listed else '  '}- {{set: {name}, to: {value}}}" for name, value in settings
        ]
    return made + [
        LineEdit(file=str(path), line=number, old=None, new=line)
        for number, line in enumerate(lines, end + 1)
    ]
