"""The `info` command."""

import shutil
import textwrap
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated

from scenarist import pipeline
from scenarist.cli import flags, output
from scenarist.cli.output import say, table
from scenarist.cli.parameters import Argument
from scenarist.front import sources
from scenarist.runtime.compiled.records import plain
from scenarist.runtime.compiled.tables import About, OptionValue
from scenarist.support.diagnostics import Place, UsageError, listing, suggest
from scenarist.tools.editor.offers import SECTIONS, Offer, offers

_MOST_RULES_IN_A_SUMMARY = 25
_MOST_LINES_OF_ROWS = 4
_MEMBERS = {"tables": "rows", "windows": "actions"}


def info(
    target: flags.Target,
    setup: flags.SetUp,
    topic: Annotated[str, Argument(help="A section, a name, or a part of a name.")] = "",
    as_json: flags.Json = False,
) -> None:

    path = sources.locate(target)
    game = pipeline.load(target, setup)
    if topic and sources.is_compiled(path):
        raise UsageError("A compiled game has no declarations to show. Name its source file.")
    everything, rows = ({}, {}) if sources.is_compiled(path) else offers(path, setup)
    sections = _about(topic, everything, rows) if topic else everything
    about = game.about
    if as_json:
        rules = [{**rule._asdict(), "file": game.path(rule.file)} for rule in about.rules]
        listed = {section: [_as_json(section, one) for one in found] for section, found in sections.items()}
        output.as_json(
            {
                **plain(about),
                "seats": game.seats,
                "variants": list(about.variants),
                "rules": rules,
                "offers": listed,
            }
        )
    elif topic:
        _details(sections, rows, is_section=topic in everything)
    else:
        _summary(about, game.seats, sections, target)


def _as_json(section: str, offer: Offer) -> dict[str, object]:
    entry = asdict(offer)
    members = entry.pop("members")
    has_members = section in (*_MEMBERS, "values", "procedures", "actions")
    return {**entry, _MEMBERS.get(section, "rules"): members} if has_members else entry


def _about(
    topic: str, sections: dict[str, list[Offer]], rows: dict[str, list[Offer]]
) -> dict[str, list[Offer]]:
    """The section of that name; or else what is called that; or else what has that in its name."""
    if topic in sections:
        return {topic: sections[topic]}
    sections = {**sections, "rows": [row for group in rows.values() for row in group]}
    tests: list[Callable[[str], bool]] = [
        lambda name: topic in (name, *name.split(".")),
        lambda name: topic.lower() in name.lower(),
    ]
    for fits in tests:
        found = {section: [one for one in group if fits(one.name)] for section, group in sections.items()}
        if any(found.values()):
            return {section: group for section, group in found.items() if group}
    known = [*sections, *(one.name.rpartition(".")[2] for group in sections.values() for one in group)]
    hint = suggest(topic, known, f"Its sections are {listing(list(sections)[:-1])}.")
    raise UsageError(f"This game has nothing called '{topic}'. {hint}")


def _width() -> int:
    return max(60, min(shutil.get_terminal_size((110, 0)).columns, 140))


def _paragraph(words: str, indent: str, lines: int | None = None) -> None:
    margins = {"initial_indent": indent, "subsequent_indent": indent}
    for line in textwrap.wrap(words, _width(), max_lines=lines, placeholder=" ...", **margins):  # type: ignore[arg-type]
        say(line)


def _details(sections: dict[str, list[Offer]], rows: dict[str, list[Offer]], is_section: bool) -> None:

    for number, (section, found) in enumerate(sections.items()):
        use = f": {SECTIONS[section][1]}" if section in SECTIONS else ""
        say("\n" * bool(number), output.text(section.capitalize(), "bold"), use if found else ": none")
        file = None
        for one in found:
            if is_section and one.file != file:
                say(f"\n  {output.where(Place(one.file)).removesuffix(':1:1')}", style="blue")
            file = one.file
            say(f"  {'  ' * is_section}{one.signature}")
            margin = " " * (8 if is_section else 6)
            _paragraph(one.description, margin)
            if (
                not is_section
                and any(row.description for row in rows.get(one.name, []))
                and section == "tables"
            ):
                table(((row.name, row.description) for row in rows[one.name]), indent=margin)
            elif one.members:
                said = f"{_MEMBERS.get(section, 'rules that attach to it')}: {', '.join(one.members)}"
                _paragraph(said, margin, _MOST_LINES_OF_ROWS if is_section else None)
            if not is_section and section != "fields":
                say(margin, output.where(Place(one.file, one.line)).removesuffix(":1"), style="blue")


def _values(values: tuple[OptionValue, ...]) -> str:
    low = values[0]
    is_range = len(values) > 2 and isinstance(low, int) and values == tuple(range(low, low + len(values)))
    return f"{low}..{values[-1]}" if is_range else ", ".join(map(str, values))


def _summary(about: About, seats: list[str], sections: dict[str, list[Offer]], target: str) -> None:
    say(about.title, style="bold")
    for line in filter(None, [*(f"By {credit}" for credit in about.by), about.description]):
        say(line)
    say(f"\nSeats: {', '.join(seats) or 'none'}")
    options = about.options_in_use.items()
    parts: dict[str, list[tuple[str, ...]]] = {
        "Options": [(f"{name} = {o.default}", _values(o.values), o.description) for name, o in options],
        "Variants": [(name, variant.description) for name, variant in about.variants.items()],
        "Rules": [(rule.name, rule.description) for rule in about.rules if rule.kind == "rule"],
        "Spells": [(rule.name, rule.description) for rule in about.rules if rule.kind == "spell"],
        "Rulings": [(ruling,) for ruling in about.rulings],
    }
    for heading, lines in parts.items():
        if lines:
            say(f"\n{heading}", style="bold")
            # The target's own come last. A compiled game has no other way to show the rest.
            hidden = (
                len(lines) - _MOST_RULES_IN_A_SUMMARY if heading in ("Rules", "Spells") and sections else 0
            )
            table(lines[max(hidden, 0) :], indent="  ")
            if hidden > 0:
                _paragraph(f"and also {', '.join(line[0] for line in lines[:hidden])}", "  ")
    if sections:
        say("\nFor scenarios", style="bold")
        table(
            (
                (
                    section,
                    len(found),
                    textwrap.shorten(", ".join(_names(found)), _width() - 20, placeholder=" ..."),
                )
                for section, found in sections.items()
                if found
            ),
            indent="  ",
            right=(1,),
        )
        say(f"\nSee a section or a name with: scenarist info {target} procedures")


def _names(found: list[Offer]) -> list[str]:
    """The game's own first, then what the prelude and the library give to any game."""
    return [
        one.name for one in sorted(found, key=lambda one: one.file.startswith(sources.BUNDLED_FOLDERS["dsl"]))
    ]
