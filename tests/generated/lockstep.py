"""Plays one game on both engines and in both builds at once, and requires that nothing tells them apart."""

import re
from collections import Counter
from random import Random

from racing import raced

from scenarist import pipeline
from scenarist.bots.guessing import guess
from scenarist.bots.seats import RANDOM, bots_for
from scenarist.language.evaluator import Hidden
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import AGAIN, Slot, Tag
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Fault
from scenarist.table.scene.reading import scene_of
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.table.why.working import FAILURES

GAMES, DECISIONS, UNWATCHED_GAMES = 3, 40, 8


class Disagreement(AssertionError):
    """Two ways of playing differ. A crash of the compiler is never one of these."""


def require(holds, *differing):
    if not holds:
        raise Disagreement("\nbut\n".join(map(str, differing)) or "the engines' memories differ")


class Faulted(Exception):
    """A fault has ended the game."""


def _outcome(work, match):
    try:
        return work(match)
    except Fault as fault:
        return fault.diagnostic


def _ask_again(match, rolls):
    """The options may hang on what was guessed."""
    match.machine[Slot.REPLY] = AGAIN
    match._run("resume", rolls)


def play_unwatched(game):
    """The hot code must leave each game just as the usual code does."""
    seen = Counter()
    for bot in ("random", "strategy") if game.has_strategy else ("random",):
        outcomes, hot_games = raced(game, bot, UNWATCHED_GAMES, 10 * DECISIONS)
        require(outcomes[0] == outcomes[1], *outcomes)
        seen["hot games"] += hot_games
    return seen


class Lockstep:
    """The twin differs from the leader in its engine, and the plain one in having no optimizations."""

    def __init__(self, path, twin_decisions=6):
        """The Python engine is slow, so the twin leaves each game after so many decisions."""
        fast, plain = (pipeline.load(path, optimize=optimize) for optimize in (True, False))
        listeners = (None, "blue")
        self.matches = [
            Match(game, 0, engine, listeners, started=False, bots=bots_for(game, ["strategy"]))
            for game, engine in ((fast, "wasm"), (fast, "python"), (plain, "wasm"))
        ]
        self.leader, self.twin, self.plain = self.matches
        self.seen, self._twin_decisions = Counter(), twin_decisions

    def play(self):
        # The same engines play every game, so that what they keep from one meets the next.
        for number in range(GAMES):
            self.matches = [self.leader, self.twin, self.plain]
            for match in self.matches:
                match.seed = number // 2
            try:
                self._game(Random(number), is_advised=number == 1)
            except Faulted as fault:
                self.seen[f"fault {fault}"] += 1
            self._judge_contests(is_advised=number == 1)
        return self.seen

    def _game(self, dice, is_advised):
        self.leader.events.clear()
        # The twin catches up, so that even unused parts of the stack must stay the same.
        end = self.leader.machine.layout.queue
        self.twin.machine.memory[:end] = self.leader.machine.memory[:end]
        self._step(lambda match, rolls: match.restart(rolls))
        for line in self.leader.log():
            if figures := re.fullmatch(r"the evaluator has (.*), the engine (.*)", line):
                require(figures[1] == figures[2], line)
                self.seen["constants"] += 1
        while self.leader.question and self.leader.decisions < DECISIONS:
            if self.leader.decisions >= self._twin_decisions:
                self.matches = [self.leader, self.plain]
            if dice.random() < 0.25:
                dice.choice((self._look, self._wander))(dice)
            if self.twin not in self.matches and dice.random() < 0.05:
                self._explain()
            self._decide(dice, is_advised)
        self.seen["endings"] += self._all(lambda match: match.result) is not None

    def _judge_contests(self, is_advised):
        for line in self.leader.log():
            if " falls short by " in line and (is_advised or line.startswith("Robot")):
                require(line.endswith(" by 0"), line)
                self.seen["contests"] += 1

    def _agree(self, outcomes):
        for other in outcomes[1:]:
            require(other == outcomes[0], outcomes[0], other)
        require(
            all(match.machine.snapshot() == self.leader.machine.snapshot() for match in self.matches[1:-1])
        )
        if code := getattr(outcomes[0], "code", None):
            raise Faulted(code)
        return outcomes[0]

    def _all(self, work):
        return self._agree([_outcome(work, match) for match in self.matches])

    def _step(self, work):
        """Builds may draw random numbers differently, so the plain one is given the leader's rolls."""
        start = len(self.leader.events)
        outcomes = [_outcome(lambda match: work(match, None), match) for match in self.matches[:-1]]
        rolls = [event.value for event in self.leader.events[start:] if event.tag == Tag.ROLL]
        outcomes.append(_outcome(lambda match: work(match, rolls), self.plain))
        for other in self.matches[1:]:
            for ours, theirs in zip(self.leader.events[start:], other.events[start:], strict=False):
                require(ours == theirs, ours, theirs)
        self._agree(outcomes)
        self._all(lambda match: (len(match.events), match.question))

    def _decide(self, dice, is_advised):
        bot = None if is_advised else RANDOM
        advice = self._agree([_outcome(lambda match: match.advice(bot), m) for m in self.matches[:-1]])
        parts = []
        while options := self._all(lambda match: match.options(*parts)):
            parts.append(advice[len(parts)] if is_advised else dice.choice(options))
        self._step(lambda match, rolls: match.choose(*parts, outcomes=rolls))
        self.seen["decisions"] += 1

    def _look(self, dice):
        """A scene is worked out with the secrets blanked, which must not mix with the truth."""
        seat = dice.choice((0, 1, 2))
        self._all(lambda match: scene_of(match.machine, seat))
        self._all(lambda match: match.view())

    def _explain(self):
        """`why` works values out by itself."""
        shown, before = self._all(lambda match: match.view().board).split(), self.leader.snapshot()
        evaluator = SeatEvaluator(Knowledge(self.leader.machine, 0))
        values = {value.name: value for value in evaluator.decoded.values}
        for number, figure in enumerate(shown):
            try:
                found = evaluator.working(values[f"probe{number}"], []).result
            except Hidden:
                # It does not say what another side sees.
                continue
            except FAILURES as problem:
                found = problem
            require(str(found) == figure, f"probe{number} is {figure}, but `why` finds {found!r}")
            self.seen["explanations"] += 1
        self.leader.restore(before)

    def _wander(self, dice):
        """As a search does: guesses at the secrets, plays on, and comes back."""
        before, seed = [match.snapshot() for match in self.matches], dice.randrange(3)
        try:
            self._all(lambda match: guess(match.machine, match.question.seat, seed))
            self._all(lambda match: match.view())
            self._step(_ask_again)
            for _ in range(3):
                if self.leader.machine[Slot.WAITING]:
                    self._decide(dice, is_advised=False)
        except Faulted:
            pass
        for match, snapshot in zip(self.matches, before, strict=True):
            match.restore(snapshot)
        self.seen["guesses"] += 1
