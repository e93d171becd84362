"""What the passes share that give a routine a second version of itself."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from scenarist.language import tree as m
from scenarist.language.program import Program


def leading_to(program: Program, is_sought: Callable[[m.Node], bool]) -> set[m.Routine]:
    """The routines whose definition is or holds such a node, and those that call them."""
    callers: dict[m.Routine, list[m.Routine]] = defaultdict(list)
    pending = []
    for routine, definition in program.definitions.items():
        pending += [routine] if is_sought(definition) else []
        for part in m.walk(*m.children(definition)):
            if type(part) is m.Call:
                callers[part.routine].append(routine)
            elif is_sought(part):
                pending.append(routine)
    found = set[m.Routine]()
    while pending:
        found.add(routine := pending.pop())
        pending += callers.pop(routine, [])
    return found


def proceeding_apart(definition: m.Definition) -> m.Definition:
    """A twin's `proceed` must lead to the twin's next clause."""
    own = {clause.following: replace(clause.following) for clause in definition.clauses if clause.following}

    def led(part: m.Node) -> m.Node:
        if type(part) is m.Call and part.routine in own:
            return replace(part, routine=own[part.routine])
        return (
            replace(part, following=own[part.following])
            if type(part) is m.Clause and part.following
            else part
        )

    return m.rewritten(definition, led) if own else definition
