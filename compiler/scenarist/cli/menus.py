"""Lays out a prompt's options for the terminal: numbered, grouped when many, and filtered by words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from scenarist.cli.output import text
from scenarist.language.places import SHORTEST_NUMBER
from scenarist.runtime.narration import DONE, PASS
from scenarist.support.diagnostics import UsageError
from scenarist.support.widths import columns_of
from scenarist.table.prompts import Option, Prompt

Numbered = list[tuple[int, Option]]
_FEW = 12
# A figure with a 0 in front names a place.
_RUN = r"[1-9]\d{0,8}(-[1-9]\d{0,8})?"
_SHORTEST_SHARED_START = 12
_GAP = "  -- "


def heading(prompt: Prompt, side: str) -> str:
    """Of a prompt that is explained."""
    asides = [f"tick {prompt.ticking.amount}" if prompt.ticking else None, prompt.budget]
    aside = f" ({'; '.join(filter(None, asides))})" * any(asides)
    return f"{side}, {prompt.question}{aside}" + ":" * (not prompt.question.endswith("?"))


def ticked(prompt: Prompt) -> list[str]:
    """The lines above the options, where several are chosen."""
    if prompt.ticking is None:
        return []
    if not prompt.ticking.ticked:
        return ["  (Give one number or several, such as 1 3 5-7.)"]
    names = Counter(_with_place(one.label, one) for one in prompt.chosen[-prompt.ticking.ticked :])
    return [f"     [x] {name}" + f" x {copies}" * (copies > 1) for name, copies in names.items()]


def numbers_in(typed: str, most: int) -> list[int] | None:
    """Those of a line such as `1 3, 5-7`; None for any other line."""
    if not re.fullmatch(rf"{_RUN}([ ,]+{_RUN})*", typed):
        return None
    ends = [(int(first), int(last or first)) for first, last in re.findall(r"(\d+)(?:-(\d+))?", typed)]
    if not all(1 <= first <= last <= most for first, last in ends):
        raise UsageError(f"Give numbers from 1 to {most}, or 'help'.")
    return [number for first, last in ends for number in range(first, last + 1)]


def numbered(prompt: Prompt) -> Numbered:
    """Pieces come in no order that a player knows, so they are sorted by place and name."""
    pieces = [o for o in prompt.options if o.table and str(o.answer).startswith(f"{o.table} ")]
    pieces.sort(key=lambda option: (option.place or "", option.label))
    options = pieces + prompt.options[len(pieces) :]
    return list(enumerate(map(_as_box, options) if prompt.ticking else options, 1))


def _as_box(option: Option) -> Option:
    if option.answer == DONE:
        return replace(option, leads_to=option.leads_to and f"{DONE}: {option.leads_to}")
    return option if option.is_whole else replace(option, leads_to=f"[ ] {option.label}")


def _with_place(words: str, option: Option) -> str:
    return f"{words} in {option.place}" if option.place and option.place not in words else words


def _wording(option: Option) -> str:
    return _plain_wording(option) + f" [{option.memory}]" * bool(option.memory)


def _in_full(option: Option, is_brief: bool = False) -> str:
    """With what it costs and does. In a long list, the pieces and places go without their notes."""
    about = None if is_brief and option.is_on_board else option.about
    told = " ".join(filter(None, [option.warning, about]))
    return _wording(option) + f" ({option.price})" * bool(option.price) + f"{_GAP}{told}" * bool(told)


def _plain_wording(option: Option) -> str:
    """An option that needs more parts ends in dots."""
    if option.leads_to is None:
        return f"{_with_place(option.label, option)} ..."
    words = option.leads_to
    # A `saying` that leaves out the option would make them all read alike.
    if option.table and option.label.casefold() not in words.casefold():
        return f"{words} ({_with_place(option.label, option)})"
    return f"{words} (in {option.place})" if option.place and option.place not in words else words


def _words(said: str) -> list[str]:
    return re.findall(r"-?[^\W_]+", said.casefold())


def named(options: Numbered, typed: str) -> Numbered:
    """The options of which this is the very name."""
    wanted = _words(typed)
    return [
        (number, option)
        for number, option in options
        if wanted and wanted in (_words(str(option.answer)), _words(option.label), _words(_wording(option)))
    ]


def is_a_place(options: Numbered, figures: str) -> bool:
    """Whether these figures are the name of a place, and not the number of an option."""
    names = (name for _, option in options for name in (option.table and option.answer, option.place))
    return len(figures) >= SHORTEST_NUMBER and (figures[0] == "0" or figures in names)


def filtered(options: Numbered, typed: str) -> Numbered:
    """The options in which each typed word starts some word."""
    wanted = _words(typed)
    return [
        (number, option)
        for number, option in options
        if (own := _words(f"{_wording(option)} {option.label} {'' if option.place else option.answer}"))
        and wanted
        and all(any(word.startswith(start) for word in own) for start in wanted)
    ]


def lines(options: Numbered, width: int) -> Iterator[str]:
    if len(options) <= _FEW:
        yield from _columns([(number, _in_full(option)) for number, option in options], 0, "")
        return
    # The pass stands apart, so that it does not spoil what the others share.
    passing = [
        (number, option) for number, option in options if option.answer in (DONE, PASS) and not option.table
    ]
    for title, members in _groups(options[: len(options) - len(passing)]).items():
        wordings = [_in_full(option, is_brief=True) for _, option in members]
        if members[0][1].place:
            wordings = [w.replace(f" (in {title})", "").replace(f" in {title} ...", " ...") for w in wordings]
        start = _shared_start(wordings) if len(members) > _FEW // 2 else ""
        caption = [f"{title}:"] * (title not in start) + [f"{start}..."] * bool(start)
        yield from [f"  {' '.join(caption)}"] if caption else []
        worded = [(number, words[len(start) :]) for (number, _), words in zip(members, wordings, strict=True)]
        yield from _columns(worded, width, "  " if caption else "")
    yield from _columns([(number, _in_full(option)) for number, option in passing], 0, "")


def _groups(options: Numbered) -> dict[str, Numbered]:
    """Pieces by where they are; other rows by their first word, if that brings many together."""
    groups: dict[str, Numbered] = defaultdict(list)
    has_places = any(option.place for _, option in options)
    for number, option in options:
        first = option.label.split()[0] if option.table and " " in option.label.strip() else ""
        first = first if first.isalpha() else ""
        groups[(option.place or "") if has_places else first].append((number, option))
    return groups if has_places or 1 < len(groups) <= len(options) // 3 else {"": options}


def _shared_start(wordings: list[str]) -> str:
    places = zip(*(words.partition(_GAP)[0].split(" ")[:-1] for words in wordings), strict=False)
    start = " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, places))
    return f"{start} " if len(start) >= _SHORTEST_SHARED_START else ""


def _columns(worded: list[tuple[int, str]], width: int, indent: str) -> Iterator[str]:
    cells = [f"{number:>3}  {text(words).plain.replace(chr(10), ' ')}" for number, words in worded]
    widest = max(map(columns_of, cells), default=0) + 2
    across = max(1, (width - len(indent)) // widest)
    for start in range(0, len(cells), across):
        row = (cell + " " * (widest - columns_of(cell)) for cell in cells[start : start + across])
        yield (indent + "".join(row)).rstrip()
