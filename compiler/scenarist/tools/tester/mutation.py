"""Finds the mutants that no test notices."""

from collections.abc import Callable, Iterable
from itertools import groupby

from scenarist.language.mutant import Mutant
from scenarist.support.diagnostics import listing
from scenarist.tools.tester.trials import Bench


class Hunt:
    """Takes the build for each set-up in turn. A mutant that one of them kills is not tried again."""

    def __init__(self, removable: Iterable[Mutant]) -> None:
        self.killed = dict.fromkeys(removable, False)

    def among_conditions(self, differing: dict[Mutant, bool]) -> None:
        """A top-level `when` is settled before compiling: a set-up that it would change is its killer."""
        for mutant, differs in differing.items():
            self.killed[mutant] = self.killed.get(mutant, False) or differs

    def on(self, bench: Bench, passing: list[int], on_progress: Callable[[float], None]) -> None:
        alive = [mutant for mutant in bench.mutants if not self.killed.setdefault(mutant, False)]
        for mutant in sorted(alive):
            killer = next((test for test in passing if bench.kills(test, mutant)), None)
            if killer is not None:
                self.killed[mutant] = True
                # Neighbours in the text tend to share their tests.
                passing = [killer, *(test for test in passing if test != killer)]
            on_progress(1 / len(alive))
        if not alive:
            on_progress(1)

    def survivors(self) -> list[str]:
        """In words, in the order of the text. What lies inside a survivor goes without saying."""
        alive = sorted(mutant for mutant, killed in self.killed.items() if not killed)
        outermost = [mutant for mutant in alive if not any(other.holds(mutant) for other in alive)]
        return [_in_words(*same) for _, same in groupby(outermost, lambda m: (m.file, m.start, m.end))]


def _in_words(mutant: Mutant, *others: Mutant) -> str:
    if mutant.change != "figure":
        return f"{mutant.words} ({mutant.where})"
    figures = listing([str(one.figure) for one in (mutant, *others)], "or")
    return f"{mutant.written} rather than {figures} in '{mutant.words}' ({mutant.where})"
