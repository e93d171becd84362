"""Tells whether two files say the same, whatever their layout or form."""

from scenarist.front.syntax.layout import comments
from scenarist.front.syntax.nodes import Syntax
from scenarist.front.syntax.parser import Parsed
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError


def meaning(part: object) -> object:
    """Declarations without their places in the source."""
    if isinstance(part, Syntax):
        part = part.entries()
    if isinstance(part, dict):
        return {str(key): meaning(item) for key, item in part.items()}
    if isinstance(part, list | tuple):
        return [meaning(item) for item in part]
    if isinstance(part, str):
        return part.rstrip() if part.startswith("|") else str(part)
    return part


def require_same(before: Parsed, after: Parsed, doing: str) -> None:
    """The last guard before a file is written."""
    old, new = ([meaning(declared) for declared in parsed.declarations] for parsed in (before, after))
    if old == new and not after.diagnostics and _remarks(before) == _remarks(after):
        return
    changed = next((d for n, d in enumerate(before.declarations) if old[n : n + 1] != new[n : n + 1]), None)
    place = Place(before.file.path) if changed is None else changed.span.place()
    message = (
        f"{doing} would change {'a comment' if old == new else 'what this means'}, so nothing is written."
    )
    raise ScenarioError(Diagnostic("internal", message, place, "Please report this with your file."))


def _remarks(parsed: Parsed) -> list[str]:
    return sorted(comment.text for comment in comments(parsed.file))
