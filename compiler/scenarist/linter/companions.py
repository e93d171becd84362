"""Groups the target's own declarations by the variant or `when` block that they stand in."""

from scenarist.front.syntax.nodes import Record
from scenarist.linter.context import Context


def companions(context: Context) -> list[list[Record]]:
    """The own declarations that apply now, in groups that always apply together.

    One group may overrule another on purpose: that is what a variant is for.
    """
    group_of: dict[int, int] = {}

    def note(declarations: list[Record], group: int) -> None:
        for declared in declarations:
            group_of[id(declared)] = group
            if "declarations" in declared:
                note(declared["declarations"], id(declared))
            elif declared["kind"] == "import" and declared["how"] == "include":
                ending = declared["source"].removesuffix(".scn").rpartition("../")[2]
                for part in [
                    part for part in parts if part.file.path.rpartition(".")[0].endswith(f"/{ending}")
                ]:
                    parts.remove(part)
                    note(part.declarations, group)

    parts = [parsed for parsed in context.linked.files if parsed.file in context.linked.own]
    while parts:
        note(parts[0].declarations, id(parts.pop(0)))
    groups: dict[int, list[Record]] = {}
    for declared in context.linked.written:
        if id(declared) in group_of:
            groups.setdefault(group_of[id(declared)], []).append(declared)
    return list(groups.values())
