"""Finds games that look the same to a seat, and requires that it is told the same about them.

What a seat has observed is worked out here, and owes nothing to the code that keeps track of knowledge: its
log, the fields that it sees, who is asked, and its own options and answers, in order.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from scenarist.bots.guessing import guess
from scenarist.bots.seats import RANDOM, STRATEGY, Bot
from scenarist.matches.match import Match
from scenarist.runtime.compiled.memory import WATCH, Slot, Tag
from scenarist.runtime.machine import Fault
from scenarist.support.diagnostics import UsageError
from scenarist.table import saves, undoing
from scenarist.table.sights import Moment


class Broken(AssertionError):
    """A promise about knowledge does not hold. A crash is never one of these."""

    def __init__(self, promise, seat, *details):
        super().__init__("\n".join(map(str, (f"{promise}, for {seat}", *details))))
        self.promise = promise


@dataclass(eq=False)
class Position:
    """A game at a decision, and the step that led there."""

    before: "Position | None"
    answer: tuple
    rolls: list
    state: tuple
    rest: bytes
    events: list
    moment: Moment
    question: object
    has_options: bool
    truth: dict
    views: dict
    # For each seat, a number that stands for all that it has observed.
    observed: dict

    def line(self):
        return [*(self.before.line() if self.before else []), self]

    def __str__(self):
        return " ".join(f"{[*one.answer]}{one.rolls or ''}" for one in self.line())


def _in_sight(value):
    if not isinstance(value, dict):
        return value
    if value.get("hidden") is True:
        return "hidden", value.get("count")
    return {key: _in_sight(one) for key, one in value.items()}


def _differences(ours, theirs, path=""):
    if isinstance(ours, dict) and isinstance(theirs, dict) and "hidden" not in ours:
        keys = dict.fromkeys([*ours, *theirs])
        return [d for key in keys for d in _differences(ours.get(key), theirs.get(key), f"{path} {key}")]
    return [f"{path}: {ours} but {theirs}"] * (ours != theirs)


def _untrue(seen, truth):
    """What is said to be remembered, and is not so."""
    if not isinstance(seen, dict):
        return []
    if seen.get("hidden") is not True:
        return [one for key in seen if key in truth for one in _untrue(seen[key], truth[key])]
    if "remembered" not in seen:
        return []
    if isinstance(truth, list):
        placed = zip(seen["remembered"], seen.get("positions", ()), strict=False)
        is_misplaced = any(place and truth[place - 1] != member for member, place in placed)
        return [(seen, truth)] * (is_misplaced or not Counter(seen["remembered"]) <= Counter(truth))
    return [(seen, truth)] * (seen["remembered"] != truth)


class Lookalikes:
    def __init__(self, game, seed=0, simulations=12):
        self.game, self.dice, self.seen = game, Random(seed), Counter()
        self.match = Match(game, seed, listeners=(None, *game.seats), started=False, follow=WATCH)
        self.bots = [STRATEGY] * game.has_strategy + [Bot("mcts", simulations)] * bool(simulations)
        self._streams, self._numbers = None, {}
        # The facts that have been told openly lie outside the state, since no game goes back past them.
        self._rest = slice(game.layout.world_end, game.layout.stack)

    def go_to(self, position):
        self.match.machine.restore(position.state)
        self.match.machine.memory[self._rest] = position.rest
        self.match.events[:] = position.events

    def _step(self, before, answer, rolls):
        """With no rolls, the dice are thrown. Gives None if the step does not fit or the rules fault."""
        match, start = self.match, len(before.events) if before else 0
        outcomes = None if rolls is None else rolls + [0] * 40
        options = None
        try:
            if before is None:
                match.restart(outcomes)
            else:
                self.go_to(before)
                saves.set_streams(match.machine, [self.dice.randrange(2**60) for _ in self._streams])
                options = [match.options(*answer[:part]) for part in range(1, len(answer))]
                match.choose(*answer, outcomes=outcomes)
        except (Fault, UsageError):
            return None
        self._streams = self._streams or saves.streams_of(match.machine)
        question, views, observed = match.question, {}, {}
        for seat in self.game.seats:
            views[seat] = match.view(seat)
            is_asked = question and question.seat == seat
            now = repr(
                (match.log(seat), _in_sight(views[seat].fields), question, is_asked and match.options())
            )
            earlier, last = before.observed[seat] if before else (0, None)
            if before and before.question.seat == seat:
                earlier, last = self._number(earlier, answer, repr(options)), None
            # A seat cannot count the decisions that others make in private.
            observed[seat] = (earlier if now == last else self._number(earlier, now)), now
        has_options = bool(question) and (len(first := match.options()) > 1 or bool(match.options(*first)))
        rolled = [event.value for event in match.events[start:] if event.tag == Tag.ROLL]
        state, events, truth = match.machine.snapshot(), [*match.events], match.view().fields
        rest = bytes(match.machine.memory[self._rest])
        return Position(
            before,
            answer,
            rolled,
            state,
            rest,
            events,
            Moment(match),
            question,
            has_options,
            truth,
            views,
            observed,
        )

    def _number(self, *observations):
        return self._numbers.setdefault(observations, len(self._numbers) + 1)

    def _any_answer(self, position):
        self.go_to(position)
        parts = []
        while options := self.match.options(*parts):
            parts.append(self.dice.choice(options))
        return tuple(parts)

    def play(self, decisions, *opening):
        """Gives the last position of a game with random answers, after those of the opening."""
        position = self._step(None, (), None)
        for number in range(decisions):
            if position.question:
                answer = opening[number] if number < len(opening) else self._any_answer(position)
                position = self._step(position, answer, None) or position
        return position

    def vary(self, last, fixed):
        """The same record with one roll or answer changed, for as long as some seat cannot tell."""
        line = last.line()
        changes = [(n, roll) for n, one in enumerate(line) for roll in range(len(one.rolls))]
        changes += [(n, None) for n, one in enumerate(line) if n > fixed and one.before.has_options]
        if not changes:
            return last
        start, roll = self.dice.choice(changes)
        position, answer, rolls = line[start].before, line[start].answer, [*line[start].rolls]
        if roll is None:
            answer = self._any_answer(position)
        else:
            rolls[roll] = self.dice.choice([n for n in range(rolls[roll] + 2) if n != rolls[roll]])
        for model in line[start:]:
            step = (answer, rolls) if model is line[start] else (model.answer, model.rolls)
            following = self._step(position, *step)
            if following is None and model is not line[start]:
                following = self._step(position, self._any_answer(position), model.rolls)
            if following is None or not following.observed.items() & model.observed.items():
                break
            position = following
        return last if position is line[start].before else position

    def families(self, decisions, games, variations, *opening):
        """The last positions of some games, and of others that differ a little from them."""
        found = [self.play(decisions, *opening) for _ in range(games)]
        for _ in range(variations):
            # The longer of two, since a record that ends early has little left to show.
            model = max(self.dice.choices(found, k=2), key=lambda one: len(one.line()))
            found.append(self.vary(model, len(opening)))
        return found

    def replay(self, last, other):
        """Another build or engine must make the same game of the same answers and rolls."""
        # The numbers of new pieces come from the seed.
        other.seed = self.match.seed
        for position in last.line():
            if position.before:
                other.choose(*position.answer, outcomes=position.rolls)
            else:
                other.restart(position.rolls)
        self.go_to(last)
        ours, theirs = ({"log": one.log(), **one.view().fields} for one in (self.match, other))
        self._require("every build plays the same game", None, last, _differences(ours, theirs))
        self.seen["replays"] += 1

    def check(self, games, most_pairs, also=None):
        """`also(fields)` gives what else is wrong with a guess."""
        groups = defaultdict(dict)
        for position in dict.fromkeys(one for last in games for one in last.line() if one.question):
            for seat in self.game.seats:
                self._require(
                    "what is remembered is true",
                    seat,
                    position,
                    _untrue(position.views[seat].fields, position.truth),
                )
                groups[seat, position.observed[seat][0]].setdefault(str(position), position)
        pairs = []
        for (seat, _), group in groups.items():
            first, *others = group.values()
            for other in others:
                self._same("the same view", seat, first, other, lambda one, seat: vars(one.views[seat]))
                pairs.append((seat, first, other))
        self.seen["views"] += len(pairs)
        # A wrong note tends to stay wrong, so the latest moments show the most.
        pairs.sort(key=lambda pair: -len(pair[1].line()) * self.dice.random() ** 0.3)
        for seat, first, other in pairs[:most_pairs]:
            seed = self.dice.randrange(1000)
            self.seen["secrets"] += first.truth != other.truth
            self._same("the same guess", seat, first, other, self._guess, seed, also)
            self._same("the same refusal of undo", seat, first, other, self._refusal)
            for bot in self.bots if first.question.seat == seat else ():
                self._same(f"the same choice of {bot.kind}", seat, first, other, self._advice, bot)
                self.seen["choices"] += 1

    def _require(self, promise, seat, position, wrong):
        if wrong:
            raise Broken(promise, seat, f"at {position.question} after {position}", *wrong[:8])

    def _same(self, promise, seat, first, other, told, *arguments):
        ours, theirs = (told(one, seat, *arguments) for one in (first, other))
        if ours != theirs:
            self._require(promise, seat, first, [f"and after {other}", *_differences(ours, theirs)])

    def _guess(self, position, seat, seed, also):
        """What it deals, and how it goes on, which shows its local names."""
        match, seen = self.match, position.views[seat]
        self.go_to(position)
        if match.machine[Slot.MUTED] and position.question.seat != seat:
            return None
        guess(match.machine, seat, seed)
        dealt, looks = match.view().fields, match.view(seat)
        wrong = _differences(_in_sight(seen.fields), _in_sight(looks.fields)) + _untrue(seen.fields, dealt)
        wrong += _differences(position.question, match.question)
        self._require("a guess looks like the game", seat, position, wrong)
        start, ending = len(match.events), None
        with suppress(Fault):
            for _ in range(16):
                if match.question:
                    match.choose_by_bot(RANDOM)
            ending = match.view().fields
        if also and ending:
            self._require("a guess holds the right cards", seat, position, also(ending))
        lines = [event.text for event in match.events[start:] if event.tag == Tag.LINE and not event.value]
        return {"dealt": dealt, "then": lines, "ending": ending}

    def _refusal(self, position, seat):
        own = [one for one in position.line()[:-1] if one.question.seat == seat]
        self.go_to(position)
        return own and undoing.obstacle(self.match, own[-1].moment, seat)

    def _advice(self, position, seat, bot):
        self.go_to(position)
        saves.set_streams(self.match.machine, self._streams)
        try:
            return self.match.advice(bot)
        except Fault as fault:
            raise Broken("a bot never faults", seat, f"after {position}", fault.diagnostic.message) from None
