"""A stable code, with the text that `explain` and the reference page show for it."""

import re
from dataclasses import asdict, dataclass
from textwrap import dedent
from typing import Literal

from scenarist.support.diagnostics import Diagnostic, Span


@dataclass(frozen=True)
class Code:
    name: str
    severity: Literal["error", "warning", "note"]
    # One sentence.
    finds: str
    why: str
    # Source text. `whole` adds the parts of a game that an example leaves out.
    wrong: str
    repaired: str
    # The command that shows it.
    found_by: Literal["compile", "lint", "lint --play", "run", "test", "any command"] = "lint"

    def __post_init__(self) -> None:
        for prose in ("finds", "why"):
            object.__setattr__(self, prose, " ".join(getattr(self, prose).split()))
        for example in ("wrong", "repaired"):
            object.__setattr__(self, example, dedent(getattr(self, example)).strip("\n").rstrip())

    def at(self, span: Span, message: str, hint: str, *related: tuple[str, Span]) -> Diagnostic:
        others = tuple((note, other.place()) for note, other in related)
        return Diagnostic(self.name, message, span.place(), hint, others, self.severity)

    def to_json(self) -> dict[str, str]:
        parts = asdict(self)
        return {"code": parts.pop("name"), **parts}


def whole(example: str) -> str:
    """An example as a file. One with no first line gets that, and sides and a `play` if it has none."""
    if re.match(r"(game|scenario|module) ", example):
        return f"{example}\n"
    sides = "" if re.search(r"^sides? ", example, re.M) else "sides red, blue\n"
    play = "" if re.search(r"^procedure play\b", example, re.M) else 'procedure play:\n  draw "time"\n'
    return f'game "Example"\n{sides}{example}\n{play}'
