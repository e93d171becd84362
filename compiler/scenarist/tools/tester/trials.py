"""Runs the tests of a build for tests, as written or with one mutant in force."""

import re
from dataclasses import dataclass, replace

from scenarist.language.mutant import Mutant
from scenarist.runtime import narration
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import NO_MORE, Slot, Tag
from scenarist.runtime.machine import Fault, Machine
from scenarist.runtime.narration import DONE
from scenarist.runtime.result import result_of
from scenarist.support.diagnostics import Diagnostic, listing

_SEED = 1
_MOST_OPTIONS_SHOWN = 30
_MOST_LINES_SHOWN = 8
_IDLE = "The game has not ended, and nobody is being asked."


@dataclass(frozen=True)
class Outcome:
    name: str
    covers: list[str]
    failure: Diagnostic | None

    @property
    def ok(self) -> bool:
        return self.failure is None


def _advice(said: str) -> str:
    if said.endswith(_IDLE):
        return "A test starts with nothing played. Call play(), or a procedure that gets this far, first."
    refused = re.match(r"'(\w+)\(.*' is not offered\. The game is asking [^:]*:(.*)", said)
    if refused and refused[1] in re.findall(r"\w+", refused[2]):
        return "The action is open, but not with these. See its parameters, 'require' lines and any 'forbid'."
    return "Mend the rule, or the test."


class Bench:
    def __init__(self, game: Game, engine: str = "wasm") -> None:
        assert game.testing is not None
        self._game, self._testing = game, game.testing
        self._machine = Machine(game, engine, is_brief=not self._testing.switches)
        self.names: list[str] = [test.name for test in self._testing.tests]
        self.mutants = {mutant: n for n, mutant in enumerate(self._testing.switches)}
        # For each test that has run, whether it came to each mutant.
        self._reached: dict[int, bytes] = {}

    def run(self, number: int) -> Outcome:
        test = self._testing.tests[number]
        failure, marks = self._failure(number, None), self._testing.switches_at + len(self.mutants)
        self._reached[number] = bytes(self._machine.memory[marks : marks + len(self.mutants)])
        return Outcome(test.name, list(test.covers), failure)

    def kills(self, number: int, mutant: Mutant) -> bool:
        """Whether a test that has passed fails with this mutant."""
        return bool(self._reached[number][self.mutants[mutant]]) and self._failure(number, mutant) is not None

    def _failure(self, number: int, mutant: Mutant | None) -> Diagnostic | None:
        machine = self._machine
        machine.reset()
        if mutant:
            machine.memory[self._testing.switches_at + self.mutants[mutant]] = 1
        listens = self._testing.tests[number].reads_log
        machine[Slot.LISTENERS] = (2 << len(self._game.sides)) - 1 if listens else 0
        try:
            machine.run(f"test {number}", _SEED)
        except Fault as fault:
            found = fault.diagnostic
            if mutant or found.code != "test-failed":
                return found
            state = self._state_of_play()
            said = machine.take_last_line(lambda: state)
            found = replace(found, message=said, hint=_advice(said))
            return self._unmet_log_check(machine.take_log()) or found
        return self._unmet_log_check(machine.take_log()) if listens else None

    def _unmet_log_check(self, entries: list[narration.Entry]) -> Diagnostic | None:
        lines: list[narration.Event] = []
        for event in narration.events(self._game, entries):
            if event.tag == Tag.LINE:
                lines.append(event)
            elif event.tag == Tag.EXPECT_LOG:
                number, reader = divmod(event.value, 32)
                check = self._testing.log_checks[number]
                heard = [line.text for line in lines if line.value == reader]
                matching = [line for line in heard if check.text in line]
                if bool(matching) != check.wanted:
                    place, _ = self._game.place(self._game.site(check.site).places[0])
                    message = (
                        f"The log says: {matching[0]}" if matching else f"The log never says '{check.text}'."
                    )
                    return Diagnostic(
                        "test-failed", message, place, f"It ends: {' / '.join(heard[-_MOST_LINES_SHOWN:])}"
                    )
        return None

    def _state_of_play(self) -> str:
        machine, game = self._machine, self._game
        if machine[Slot.ENDING]:
            result = result_of(game, machine[Slot.ENDING], machine[Slot.WINNERS])
            how = f"a win for {listing(result.sides)}" if result.sides else f"a {result.outcome}"
            return (
                f'The game has ended in {how}{f", {result.grade}" if result.grade else ""}: "{result.label}".'
            )
        if not machine[Slot.WAITING]:
            return _IDLE
        choice = machine.choice
        figures = machine.figures(machine[Slot.OPTIONS])
        options = [self._option(choice.options, figure) for figure in figures[:_MOST_OPTIONS_SHOWN]]
        options += ["..."] * (len(figures) > _MOST_OPTIONS_SHOWN) + ["pass"] * machine[Slot.MAY_PASS]
        side = game.sides[machine[Slot.CHOOSER] - 1]
        return f"The game is asking {side} for '{choice.name}': {listing(options, 'or')}."

    def _option(self, tag: int, figure: int) -> str:
        if tag == Tag.ACTION:
            return str(self._game.actions[figure - 1].name)
        if figure == NO_MORE:
            return DONE
        self._machine.inspect("describe", tag, figure, 0)
        return self._machine.take_last_line()
