"""Groups the target's own declarations by the variant or `when` block that they stand in."""

from collections.abc import Iterable

from scenarist.front.syntax import constructs as s
from scenarist.linter.context import Context


def companions(context: Context) -> list[list[s.Declaration]]:
    """The own declarations that apply now, in groups that always apply together.

    One group may overrule another on purpose: that is what a variant is for.
    """
    group_of: dict[int, int] = {}

    def note(declarations: Iterable[s.Declaration], group: int) -> None:
        for declared in declarations:
            group_of[id(declared)] = group
            if declared.declarations:
                note(declared.declarations, id(declared))
            elif isinstance(declared, s.Import) and declared.how == "include":
                ending = "/" + declared.source.removesuffix(".scn").rpartition("../")[2]
                for part in [one for one in parts if one.file.path.rpartition(".")[0].endswith(ending)]:
                    parts.remove(part)
                    note(part.declarations, group)

    parts = [parsed for parsed in context.linked.files if parsed.file in context.linked.own]
    while parts:
        note(parts[0].declarations, id(parts.pop(0)))
    groups: dict[int, list[s.Declaration]] = {}
    for declared in context.linked.written:
        if id(declared) in group_of:
            groups.setdefault(group_of[id(declared)], []).append(declared)
    return list(groups.values())
