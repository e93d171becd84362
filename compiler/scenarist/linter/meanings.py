"""What the checker found each written expression to mean.

The typed tree has its constants folded, so it cannot tell `if big_map` from `if yes`. Checks that must
know walk the text as written, and look each part up here.
"""

from scenarist.front.syntax.nodes import Node, Word
from scenarist.front.typecheck.scope import Scope
from scenarist.front.typecheck.watcher import Watcher
from scenarist.language.folding import known
from scenarist.language.tree import Expr, Variable
from scenarist.support.diagnostics import Span


class Meanings(Watcher):
    def __init__(self) -> None:
        self.of: dict[Node, Expr] = {}
        # Where each local name was given.
        self.named_at: dict[Variable, Span] = {}

    def checked(self, node: Node, meaning: Expr) -> None:
        self.of[node] = known(meaning) or meaning

    def local(self, scope: Scope, name: str, variable: Variable) -> None:
        if isinstance(name, Word):
            self.named_at[variable] = name.span
