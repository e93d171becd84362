"""Where a study has got to: each team's share, in an interval that allows for dice and better plans."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from scenarist.balance.study.contest import Games
from scenarist.balance.study.data import Status
from scenarist.balance.study.estimates import Estimate, difference
from scenarist.balance.study.rounds import LEAST_GAIN, Rounds, is_a_gain
from scenarist.balance.study.searching import Search
from scenarist.balance.study.stages import Study


@dataclass(frozen=True)
class Standing:
    # Under the best play found.
    games: Games
    status: Status
    # The teams that might yet do better.
    gaining: frozenset[int]
    # Games in which one team played its best against the others' best.
    challenges: list[tuple[int, Games]]
    # For each team, how much more a plan that has not been found might gain it.
    headroom: list[float]

    @property
    def payoffs(self) -> list[Estimate]:
        widened = self._widened(Games.payoff)
        return widened if self.games.stakes.scale else [one.within(0, 1) for one in widened]

    @property
    def shares(self) -> list[Estimate]:
        """Sides that play for scores do not try to win more often, so then only the dice count."""
        if self.games.stakes.scale:
            return [self.games.share(team) for team in range(len(self.headroom))]
        return self.payoffs

    def _widened(self, measure: Callable[[Games, int], Estimate]) -> list[Estimate]:
        found = []
        for team, room in enumerate(self.headroom):
            own = measure(self.games, team)
            rivals_room = max((more for other, more in enumerate(self.headroom) if other != team), default=0)
            low, high = own.value - rivals_room, own.value + room
            for challenger, games in self.challenges:
                # With more than two teams, one's new plan may help another.
                helps = challenger == team or len(self.headroom) > 2
                high = max(high, measure(games, team).high) if helps else high
                low = min(low, measure(games, team).low) if challenger != team else low
            found.append(own.reaching(low, high))
        return found


def standing_of(study: Study) -> Standing | None:
    rounds, teams = study.rounds, study.contest.teams
    if study.search and study.search.ladder and study.confirmed:
        return _by_search(study.search, study.confirmed)
    if rounds and rounds.checked:
        return _by_plans(study, rounds, study.confirmed or rounds.checked)
    if study.opening:
        return Standing(study.opening, "untested", frozenset(teams), [], [inf for _ in teams])
    return None


def _by_plans(study: Study, rounds: Rounds, games: Games) -> Standing:
    teams = study.contest.teams
    last_replies = {reply.team: reply.after for reply in rounds.replies if reply.games}
    challenges = list((last_replies | study.challenges).items())
    headroom = [*map(rounds.headroom, teams)]
    beaten = {team for team, one in study.challenges.items() if is_a_gain(one.gain_over(games, team))}
    # What is learned while options are weighed, or found by a search, is one more test of the solution.
    for weighing in study.weighings:
        for tried, as_it_is in weighing.tests:
            if is_a_gain(gain := tried.gain_over(as_it_is, weighing.team)):
                # The learner missed this, so there may be as much again.
                headroom[weighing.team] = max(headroom[weighing.team], 2 * gain.value)
                challenges.append((weighing.team, tried))
                beaten.add(weighing.team)
    for team, _, played in study.skill:
        if is_a_gain(difference(games.payoff(team), played.payoff(team))):
            challenges.append((team, played))
            beaten.add(team)
    for trial in study.search.trials if study.search and study.search.is_stronger else ():
        challenges.append((trial.team, trial.games))
        beaten.add(trial.team)
    is_settled = all(map(rounds.has_given_up, teams)) and not beaten and not rounds.spoiled
    status: Status = "settled" if is_settled else "still moving"
    gaining = beaten | {team for team in teams if not rounds.is_stuck(team)}
    return Standing(
        games, "untested" if inf in headroom else status, frozenset(gaining), challenges, headroom
    )


def _by_search(search: Search, learned: Games) -> Standing:
    *_, before, games = (learned, *(games for _, games in search.ladder))
    teams = range(len(games.stakes.teams))
    moves = [games.payoff(team).value - before.payoff(team).value for team in teams]
    beaten = {team for team, one in search.challenges if one.payoff(team).low > games.payoff(team).high}
    if search.is_settled:
        status: Status = "still moving" if beaten else "settled"
        return Standing(games, status, frozenset(beaten), search.challenges, [0.0 for _ in teams])
    rising = {team for team in teams if moves[team] > -LEAST_GAIN or before is learned}
    return Standing(games, "still moving", frozenset(beaten | rising), search.challenges, [*map(abs, moves)])
