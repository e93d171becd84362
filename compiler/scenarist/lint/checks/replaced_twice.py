from collections.abc import Iterator

from scenarist.diagnostics import Diagnostic
from scenarist.lint.code import Code
from scenarist.lint.context import Context
from scenarist.syntax.tree import Record

SET_TWICE = Code(
    "set-twice",
    "warning",
    finds="One game, scenario or module sets the same thing twice.",
    why="Only the later line counts, so a change to the earlier one does nothing.",
    bad="""
        const turn_limit = 10
        set turn_limit = 8
        set turn_limit = 12
    """,
    repaired="""
        const turn_limit = 10
        set turn_limit = 12
    """,
)


def check(context: Context) -> Iterator[Diagnostic]:
    for parsed in context.linked.files:
        seen: dict[tuple[str, str | None], Record] = {}
        for declared in parsed.declarations if parsed.file in context.linked.own else []:
            if declared["kind"] == "setting":
                earlier = seen.setdefault((declared["name"], declared.get("field")), declared)
                if earlier is not declared:
                    message = f"'{declared['name']}' is set twice."
                    yield SET_TWICE.at(
                        declared.span, message, "Remove one.", ("The first is here.", earlier.span)
                    )
