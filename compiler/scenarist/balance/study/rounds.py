"""The teams take turns to learn a reply to the table's solution, until none gains: a double oracle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from math import inf

from scenarist.balance.shares import team_title
from scenarist.balance.study.contest import Contest, Games
from scenarist.balance.study.estimates import Estimate
from scenarist.balance.study.mixes import Entry, Mix
from scenarist.balance.study.sizes import Sizes
from scenarist.balance.study.table import Table

# A smaller gain than this does not keep the rounds going, though the plan is kept if it gains half as much.
LEAST_GAIN = 0.02
# A team gives up after failing from its best plan, and then from nothing.
_TRIES = 2
# It then tries once more, with this many times the games, if the budget has them. One with less than this
# part of an equal share must: a lopsided verdict is the likeliest to be the learner's fault.
_LAST_STAND, _FAR_BEHIND = 8, 0.5
# Until the gains are as small as this, noise in the table hardly matters.
_FINE_GAIN = 0.1
# A try that surely loses this much on the plan that it started from says nothing of better plans.
_SPOILED = 0.1


def is_a_gain(gain: Estimate) -> bool:
    return gain.value > LEAST_GAIN and gain.low > 0


@dataclass(frozen=True)
class Reply:
    team: int
    entry: Entry
    # The games that went into learning it.
    games: int
    against: Mix
    # That mix and then the reply to it, on the same fresh seeds.
    before: Games
    after: Games

    @property
    def gain(self) -> Estimate:
        return self.after.gain_over(self.before, self.team)


class Rounds:
    def __init__(
        self, contest: Contest, sizing: Callable[[int], Sizes], entries: Sequence[Sequence[Entry]]
    ) -> None:
        """`sizing` shares out a budget."""
        self._contest, self._sizing = contest, sizing
        self.table = Table(contest, entries, self._sizes.cell)
        self.replies: list[Reply] = []
        # The latest solution that has been played on fresh seeds, and those games.
        self.mix = self.table.mix
        self.checked: Games | None = None
        # For each team, the mixes that it has had a fair chance to beat.
        self.tested: list[list[Mix]] = [[] for _ in contest.teams]
        # Its fair tries that failed since anybody gained, and all its failures since it gained itself.
        self._quiet, self._misses = [0 for _ in contest.teams], [0 for _ in contest.teams]
        # Teams in whose decisions the learner sees nothing to weigh.
        self.idle: set[int] = set()
        # Teams whose last try from their best plan made it far worse.
        self.spoiled: set[int] = set()
        # Teams whose plans have suited each other.
        self._lenders: set[int] = set()
        self._refused: Counter[int] = Counter()
        self._numbers = count(1)

    @property
    def _sizes(self) -> Sizes:
        return self._sizing(self._contest.budget)

    def _way_back(self, team: int) -> float:
        """To an equal share, if it is far behind."""
        equal = 0.5 if self._contest.stakes.scale else 1 / max(2, len(self._quiet))
        payoff = self._standing.payoff(team).value
        return equal - payoff if payoff < _FAR_BEHIND * equal else 0.0

    def has_given_up(self, team: int) -> bool:
        can_go_on = self._sizes.rounds - self._contest.spent >= (_LAST_STAND + 1) * self._sizes.reply
        return self._quiet[team] >= _TRIES + (can_go_on or bool(self._way_back(team)))

    def _is_fair(self, reply: Reply) -> bool:
        return reply.games >= (self._sizes.telling if is_a_gain(reply.gain) else self._sizes.enough)

    def _fair_gains(self, team: int) -> list[float]:
        gains = [one.gain for one in self.replies if one.team == team and self._is_fair(one)]
        return [gain.value if is_a_gain(gain) else 0.0 for gain in gains]

    def is_stuck(self, team: int) -> bool:
        """Whether its own last tries have failed, though its rivals may have gained since."""
        has_failed = self._fair_gains(team)[-_TRIES - 1 :] == [0.0] * (_TRIES + 1)
        return (self.has_given_up(team) or has_failed) and team not in self.spoiled

    def headroom(self, team: int) -> float:
        """How much more it might yet gain: as much as last time, or enough to draw level."""
        if not self.tested[team]:
            return inf
        return 0.0 if self.is_stuck(team) else max(sum(self._fair_gains(team)[-1:]), self._way_back(team))

    def run(self) -> None:
        contest = self._contest
        self._solve()
        team = min(contest.teams, key=lambda team: self._standing.payoff(team).value)
        while not all(map(self.has_given_up, contest.teams)):
            if not contest.has_room(self._standing, team):
                self._quiet[team] = _TRIES + 1
                self.tested[team].append(self.mix)
            if not self.has_given_up(team):
                if (games := self._affordable(team)) < min(self._sizes.reply, self._sizes.telling):
                    break
                self._learn(team, games)
                contest.reckon()
            team = (team + 1) % len(contest.teams)

    @property
    def _standing(self) -> Games:
        assert self.checked is not None
        return self.checked

    def _solve(self, finely: bool = False) -> None:
        contest = self._contest
        contest.doing = "Playing the plans against each other"
        self.table.solve(self._sizes.cell)
        if finely:
            self.table.sharpen(min(self._sizes.reply * 2, self._sizes.rounds - contest.spent))
        self._run = contest.fresh()
        self.mix, self.checked = self.table.mix, contest.play(self.table.mix, self._sizes.check, self._run)

    def _affordable(self, team: int) -> int:
        """A team that has failed tries harder."""
        sizes = self._sizes
        testing = 2 * sizes.check + sizes.cell * max(map(len, self.table.plans))
        wanted = sizes.reply * (2 if self._misses[team] % _TRIES else 1)
        wanted = sizes.reply * _LAST_STAND if self._quiet[team] == _TRIES else wanted
        return min(wanted, sizes.rounds - self._contest.spent - testing)

    def _learn(self, team: int, games: int) -> None:
        contest, against = self._contest, self.mix
        start = None if self._misses[team] % _TRIES else self.table.best_reply(team, against)[0].player
        contest.doing = f"Learning a reply for {team_title(contest.ground.game, contest.stakes.teams[team])}"
        spent, plan = contest.spent, contest.learn(team, against, games, start, contest.fresh())
        self.idle |= {team} if contest.spent == spent and games >= self._sizes.enough else set()
        reply = self._tried(team, Entry(f"plan {next(self._numbers)}", "learned", plan), games)
        self.replies.append(reply)
        is_fair = self._is_fair(reply)
        self.tested[team] += [against] * is_fair
        if start is not None and reply.gain.high < -_SPOILED:
            self.spoiled.add(team)
        elif start is not None or is_a_gain(reply.gain):
            self.spoiled.discard(team)
        if is_a_gain(reply.gain):
            self._misses[team] = 0
        else:
            self._misses[team] += 1
            self._quiet[team] += is_fair
        has_no_plan = all(one.origin == "random" for one in self.table.plans[team])
        if reply.gain.value > LEAST_GAIN / 2 or has_no_plan:
            self._keep(reply, unsettles=is_a_gain(reply.gain) or has_no_plan)
            if team in self._lenders or is_a_gain(reply.gain):
                self._lend(reply)

    def _tried(self, team: int, entry: Entry, games: int) -> Reply:
        after = self._contest.play(self.mix.seating(team, entry), len(self._standing), self._run)
        return Reply(team, entry, games, self.mix, self._standing, after)

    def _keep(self, reply: Reply, unsettles: bool) -> None:
        if unsettles:
            self._quiet = [0 for _ in self._quiet]
        self.table.add(reply.team, reply.entry)
        self._solve(finely=reply.gain.value < _FINE_GAIN)

    def _lend(self, lent: Reply) -> None:
        """The others try the new plan too. Where sides are alike, that keeps one from just being ahead."""
        contest = self._contest
        for team in contest.teams:
            if team == lent.team or self._refused[team] >= _TRIES or self._affordable(team) < 0:
                continue
            reply = self._tried(team, Entry(lent.entry.name, "borrowed", lent.entry.player), 0)
            self._refused[team] += reply.gain.high < 0 or not any(reply.after.payoffs[team])
            if reply.gain.value > LEAST_GAIN / 2:
                self.replies.append(reply)
                self._lenders |= {team, lent.team}
                self._keep(reply, unsettles=is_a_gain(reply.gain))

    def challenge(self, team: int) -> Mix | None:
        """The team's best plan against a mix that it has had a fair chance to beat.

        Between two teams, that bounds what it can get from any mix, so the one that holds it lowest is used.
        """
        recent = self.tested[team][-3 if len(self.tested) == 2 else -1 :]
        replies = [(mix, *self.table.best_reply(team, mix)) for mix in reversed(recent)]
        if not replies:
            return None
        mix, entry, _ = min(replies, key=lambda reply: reply[2])
        return mix.seating(team, entry)
