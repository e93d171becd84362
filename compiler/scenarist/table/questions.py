"""Words the question that a prompt asks, from the `saying` of what is chosen."""

import re
from collections.abc import Sequence

from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Hidden
from scenarist.language.types import NUMBER, TEXT, TRUTH, table_of
from scenarist.runtime.narration import PASS
from scenarist.table.prompts import Option, Prompt, in_words
from scenarist.table.why.working import FAILURES, KnowingEvaluator

# For a part that is not chosen yet, and for the one that is chosen next.
_BLANK, _WANTED = "\u2026", "\0"
_PREPOSITIONS = ("to", "from", "via", "by", "at", "on", "onto", "into", "with", "toward", "against")
_SMALL_WORD = rf"\b({'|'.join(_PREPOSITIONS)}|in|of|for|under|the|an?|then|and|x)\b"
_LOOSE_END = rf"([ ,:{_BLANK}]|{_SMALL_WORD})*$"
# Names that say nothing of what they hold.
_VAGUE = (*_PREPOSITIONS, "one", "other", "another", "next", "type")


def _noun(table: str) -> str:
    return in_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", table)).lower()


def _asking(before: str, noun: str, after: str) -> str:
    return f"{re.sub(r'(?<![^ ])(the|an?) $', '', before)}which {noun}{after}?"


def of_choice(prompt: Prompt) -> str:
    """For a `choose`, or the first part of a window."""
    name = in_words(prompt.name)
    if prompt.is_window:
        return name
    options = [option for option in prompt.options if option.table or option.answer != PASS]
    if prompt.name == "agreement" and options:
        return f"will you {re.sub('^(agree|refuse) to ', '', options[0].saying or '')}?"
    before, after = ("", "") if prompt.ticking or not options else _around(options)
    if not before + after or (before, after) == ("choose ", f" as the {name}"):
        return f"choose the {name}"
    if table := options[0].table:
        return _asking(before, _noun(table), after)
    return _counting(before, after) or f"{before}{_BLANK}{after}"


def _around(options: list[Option]) -> tuple[str, str]:
    """The words that all their sayings have before the option, and after it."""
    frames = [
        re.split(rf"(?<!\w){re.escape(one.label)}(?!\w)", one.saying or "", maxsplit=1) for one in options
    ]
    if any(len(frame) != 2 for frame in frames) or len({frame[0] for frame in frames}) > 1:
        return "", ""
    return frames[0][0], frames[0][1] * all(frame == frames[0] for frame in frames)


def of_parameter(
    evaluator: KnowingEvaluator,
    action: m.Routine,
    known: Sequence[m.Constant],
    saying: m.Expr,
    is_several: bool,
) -> str:
    """The saying so far, and what is wanted next: "move Orc from Koro to which hex?"."""
    pending, bound = action.parameters[len(known)], Bound(zip(action.parameters, known, strict=False))
    words = list[m.Expr]()
    for part in saying.arguments if isinstance(saying, m.Builtin) else (saying,):
        try:
            evaluator.value(part, bound)
        except (Hidden, *FAILURES):
            is_pending = isinstance(part, m.Local) and part.variable is pending
            part = m.Const(TEXT, part.span, _WANTED if is_pending else _BLANK)
        words.append(part)
    said = re.sub(rf"{_BLANK}'s |(?<={_BLANK})[ ,]*{_BLANK}", "", evaluator.text(tuple(words), bound))
    # A sentence reads well enough without a part that a preposition follows.
    said = re.sub(rf"(?<=\w ){_BLANK} (?=(from|with|in) {_WANTED})", "", said)
    before, is_named, after = said.partition(_WANTED)
    name, table = in_words(pending.name), table_of(pending.type)
    noun = _noun(table.name) + "s" * is_several if table else name
    if is_named and table:
        return _asking(re.sub(rf"{_BLANK} (x )?$", "", before), noun, _as_far_as_known(after))
    if is_named and (counted := _counting(before, _as_far_as_known(after))):
        return counted
    wanted = f"which {noun if name in _VAGUE or len(name) <= 2 else name}"
    if pending.type == NUMBER:
        wanted = f"how many {name}" if name.endswith("s") else "how many" if name == "amount" else wanted
    wanted = name if pending.type == TRUTH else f"{name} {wanted}" if name in _PREPOSITIONS else wanted
    said = said.replace(_WANTED, _BLANK)
    said = _as_far_as_known(said) if said.endswith(_BLANK) else said.replace(f" {_BLANK} in ", " in ")
    return f"{said or in_words(action.name)}: {wanted}?"


def _counting(before: str, after: str) -> str | None:
    """If the words after a number say what it counts."""
    is_counted = re.match(rf" (?!{_SMALL_WORD})(\w+ (?!{_SMALL_WORD}))?\w+[^s]s\b", after)
    return f"{before}how many{after}?" if is_counted else None


def _as_far_as_known(words: str) -> str:
    start, blank, _ = words.replace(_WANTED, _BLANK).partition(_BLANK)
    return re.sub(_LOOSE_END, "", start) if blank else words
