"""Plays a build for `lint --play` in search of what has not happened yet.

A game is a row of legs, each played inside the engine with its own moods and random numbers. A game in
which something new happened is kept, with its state between the legs, and later games branch off from it.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from random import Random

from scenarist.runtime import totals
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import BY_BOT, KNOWLEDGE, Slot
from scenarist.runtime.compiled.probe import CERTAIN, MOST_CHOICES, Probe
from scenarist.runtime.machine import Fault, Machine, Snapshot
from scenarist.support.diagnostics import Diagnostic
from scenarist.table.saves import set_streams

# The work that is done unless a number of games is asked for.
LEAST_GAMES, MOST_GAMES, MOST_DECISIONS = 12, 2000, 150_000
_FIRST_LEG, _LEGS_A_GAME = 50, 4
_DECISIONS_BETWEEN_LOGS = 50
_MOST_KEPT_BYTES = 2**27
# Eagerness and idleness.
_MOODS = [(0, 0), (CERTAIN - 1, 0), (CERTAIN - 1, 0), (CERTAIN - 4, 0), (0, CERTAIN - 2)]

# Something that can happen in a game: its kind, and what tells it from others of that kind.
Feature = tuple[object, ...]


@dataclass(frozen=True)
class Leg:
    seed: int
    # It ends when so many decisions have been made.
    until: int
    # What goes at the start of the probe.
    moods: bytes
    advised: int
    # Text is worked out only for a listener, and can have faults of its own.
    is_told: bool

    def begin(self, machine: Machine, probe: Probe) -> None:
        streams = Random(self.seed)
        set_streams(machine, [streams.getrandbits(63) for _ in range(len(machine.game.sides) + 1)])
        machine.memory[probe.start : probe.start + len(self.moods)] = self.moods
        machine[Slot.ADVISED] = self.advised


@dataclass(frozen=True)
class Course:
    """All that it takes to play a game again."""

    seed: int
    legs: tuple[Leg, ...] = ()


@dataclass(frozen=True)
class Mishap:
    fault: Diagnostic
    course: Course
    decisions: int


@dataclass
class Findings:
    games: int = 0
    decisions: int = 0
    # The shortest game that showed each different fault.
    mishaps: dict[object, Mishap] = field(default_factory=dict)
    # For the games that reached the limit of decisions, the choice that they stopped at.
    unfinished: Counter[int] = field(default_factory=Counter)
    # ("ending", number), ("winner", side), ("asked", choice), or ("rule", name) and the like.
    seen: Counter[Feature] = field(default_factory=Counter)

    @property
    def finished(self) -> int:
        return sum(games for feature, games in self.seen.items() if feature[0] == "ending")


Branch = tuple[Course, Snapshot]


class Explorer:
    def __init__(self, game: Game, probe: Probe, seed: int, engine: str = "wasm") -> None:
        self._game, self._probe, self._machine = game, probe, Machine(game, engine)
        self._machine[Slot.FOLLOW] = KNOWLEDGE * game.has_strategy
        self._random, self._limit = Random(seed), int(game.decision_limit)
        self._seats = [game.sides.index(seat) + 1 for seat in game.seats]
        self._stride = _FIRST_LEG
        self._kept: dict[Feature, list[Branch]] = {}
        self._room = _MOST_KEPT_BYTES
        self.found = Findings()

    def explore(self, games: int | None = None) -> Findings:
        found = self.found
        while found.games < (games or MOST_GAMES):
            if not games and found.games >= LEAST_GAMES and found.decisions >= MOST_DECISIONS:
                break
            self._play(self._branch() if found.games % 2 and self._kept else None)
        return found

    def _branch(self) -> Branch:
        """A point in a game that showed something rare."""
        weights = [1 / self.found.seen[feature] ** 2 for feature in self._kept]
        (branches,) = self._random.choices(list(self._kept.values()), weights)
        return self._random.choice(branches)

    def _play(self, branch: Branch | None) -> None:
        machine, found = self._machine, self.found
        course = branch[0] if branch else Course(self._random.getrandbits(53))
        branches, before = [branch] if branch else [], 0
        try:
            if branch:
                machine.restore(branch[1])
                before = machine[Slot.DECISIONS]
            else:
                self._run(0, found.games % 4 == 0, "start", course.seed)
            leg = None
            while machine[Slot.WAITING] and machine[Slot.DECISIONS] < self._limit:
                if leg is not None and leg.moods != self._calm:
                    branches.append((course, machine.snapshot()))
                leg = self._next_leg(leg)
                course = Course(course.seed, (*course.legs, leg))
                self._walk(leg)
        except Fault as fault:
            self._note(Mishap(fault.diagnostic, course, machine[Slot.DECISIONS]))
        else:
            if machine[Slot.WAITING]:
                found.unfinished[machine[Slot.WAITING]] += 1
            elif not branch:
                self._stride = max(2, (self._stride + machine[Slot.DECISIONS] // _LEGS_A_GAME) // 2)
        found.games += 1
        found.decisions += machine[Slot.DECISIONS] - before
        self._keep(self._features(), branches)

    @property
    def _calm(self) -> bytes:
        return bytes(self._probe.asked - self._probe.start)

    def _next_leg(self, last: Leg | None) -> Leg:
        random, done, probe = self._random, self._machine[Slot.DECISIONS], self._probe
        seed, advisable = random.getrandbits(53), self._game.has_strategy
        if done > self._limit // 8:
            # A mood can keep a game from ending, which is no fault of the game's.
            return Leg(seed, self._limit, self._calm, advisable * sum(1 << s for s in self._seats), False)
        until = min(self._limit, done + max(self._stride, done // 4))
        if last is not None and random.random() < 0.8:
            return Leg(seed, until, last.moods, last.advised, last.is_told)
        moods, advised = bytearray(self._calm), 0
        for seat in self._seats:
            eagerness, idleness = random.choice(_MOODS)
            moods[probe.eagerness - probe.start + seat] = eagerness
            moods[probe.idleness - probe.start + seat] = idleness
            advised |= (advisable and random.random() < 0.3) << seat
        for number, action in enumerate(self._game.actions, 1):
            is_rare = self.found.seen["action", action.name] * 4 <= self.found.games
            if random.random() < (0.75 if is_rare else 0.1):
                moods[probe.favours - probe.start + number] = CERTAIN - 2
        return Leg(seed, until, bytes(moods), advised, random.random() < 0.25)

    def _walk(self, leg: Leg) -> None:
        machine = self._machine
        leg.begin(machine, self._probe)
        while machine[Slot.WAITING] and (done := machine[Slot.DECISIONS]) < leg.until:
            machine[Slot.REPLY] = BY_BOT
            stop = min(leg.until, done + _DECISIONS_BETWEEN_LOGS) if leg.is_told else leg.until
            self._run(stop, leg.is_told, "resume")

    def _run(self, stop: int, is_told: bool, export: str, *arguments: int) -> None:
        machine = self._machine
        machine[Slot.STOP_AT], machine[Slot.LISTENERS] = stop, int(is_told)
        machine[Slot.LOG_END] = machine.layout.log
        machine.run(export, *arguments)

    def _note(self, mishap: Mishap) -> None:
        key, mishaps = (mishap.fault.code, mishap.fault.place), self.found.mishaps
        if key not in mishaps or mishap.decisions < mishaps[key].decisions:
            mishaps[key] = mishap

    def _features(self) -> list[Feature]:
        machine, game, asked = self._machine, self._game, self._probe.asked
        features: list[Feature] = []
        if ending := machine[Slot.ENDING]:
            winners = machine[Slot.WINNERS]
            features += [("ending", ending)]
            features += [("winner", side) for bit, side in enumerate(game.sides, 1) if winners >> bit & 1]
        marks = machine.memory[asked : asked + min(len(game.choices) + 1, MOST_CHOICES)]
        features += [("asked", choice) for choice, mark in enumerate(marks) if mark]
        marks[:] = bytes(len(marks))
        machine.inspect("tally")
        for use in totals.uses(game, totals.take_totals(machine), 1):
            if use.games != 0:
                # To happen twice as often as ever before is new too.
                features += [(use.kind, use.name), ("often", use.kind, use.name, use.times.bit_length())]
        return features

    def _keep(self, features: list[Feature], branches: list[Branch]) -> None:
        new = [feature for feature in features if feature not in self.found.seen]
        self.found.seen.update(features)
        if new and branches and self._room > 0:
            self._room -= sum(len(state) + len(stack) for _, (state, stack) in branches)
            self._kept.update(dict.fromkeys(new, branches))
