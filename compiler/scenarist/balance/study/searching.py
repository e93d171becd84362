"""In a small game with no secrets, search gives a second opinion, and plays the plans if it is stronger."""

from __future__ import annotations

from dataclasses import dataclass

from scenarist.balance.study.contest import Contest, Games
from scenarist.balance.study.estimates import Estimate
from scenarist.balance.study.mixes import Entry, Mix
from scenarist.balance.study.rounds import is_a_gain

_DEPTHS, _SHALLOW = (1000, 4000, 16_000), 250
_TRIAL_GAMES, _GAMES = 50, 100
# In instructions: what a simulation costs beside half a game, and all that search may take for each game of
# the budget, up to about four minutes of one core.
_WORK_OF_A_SIMULATION, _WORK_A_GAME, _MOST_WORK = 15_000, 15 * 10**7, 3 * 10**12
# Two depths agree if their shares are this close.
_AGREEMENT = 0.05


@dataclass(frozen=True)
class Trial:
    """Search for one team, against the others' learned plans."""

    team: int
    entry: Entry
    games: Games
    gain: Estimate


class Search:
    def __init__(self, contest: Contest, learned: Mix, decisions: float, work: int) -> None:
        """`work` is the instructions in a game between the usual bots."""
        self._contest, self._learned = contest, learned
        self._simulation = decisions * (work / 2 + _WORK_OF_A_SIMULATION)
        self._left = float(min(_MOST_WORK, _WORK_A_GAME * contest.budget))
        self.trials: list[Trial] = []
        # Once it has proved stronger: search in every seat, deeper and deeper.
        self.ladder: list[tuple[Entry, Games]] = []
        self.is_stronger = False
        # The best learned plans against the deepest search.
        self.challenges: list[tuple[int, Games]] = []

    @property
    def is_settled(self) -> bool:
        """Whether every game came out alike, or a deeper search changed little."""
        *earlier, last = (games for _, games in self.ladder)
        return _all_alike(last) or any(
            all(abs(last.payoff(t).value - one.payoff(t).value) <= _AGREEMENT for t in self._contest.teams)
            for one in earlier[-1:]
        )

    def _affords(self, depth: int, games: int) -> bool:
        return games * depth * self._simulation <= self._left and 2 * games <= self._contest.left

    def _play(self, mix: Mix, games: int, run: int, depth: int, seats: float) -> Games:
        """`seats` is the part of the teams that search."""
        self._contest.doing = f"Searching {depth:,} games for each decision"
        self._left -= games * depth * self._simulation * seats
        return self._contest.play(mix, games, run, watched=seats == 1)

    def run(self) -> None:
        contest = self._contest
        most = 2 * _TRIAL_GAMES + _GAMES
        for depth in _DEPTHS if self._affords(_DEPTHS[0], most) else (_SHALLOW,):
            if not self._affords(depth, most - _TRIAL_GAMES * self.is_stronger):
                break
            entry = Entry(f"mcts:{depth}", "search", contest.ground.search(depth))
            if not self.is_stronger and not self._is_worth_going_on(entry, depth):
                break
            if self.is_stronger:
                searching = Mix.only(entry for _ in contest.teams)
                self.ladder.append((entry, self._play(searching, _GAMES, contest.fresh(), depth, 1)))
                deepest = depth
                if self.is_settled:
                    break
        for team in contest.teams if self.ladder and len(contest.teams) > 1 else ():
            if contest.has_room(self.ladder[-1][1], team):
                mix = self._learned
                for rival in set(contest.teams) - {team}:
                    mix = mix.seating(rival, self.ladder[-1][0])
                self.challenges.append((team, self._play(mix, _TRIAL_GAMES, contest.fresh(), deepest, 0)))

    def _is_worth_going_on(self, entry: Entry, depth: int) -> bool:
        """Not if search only does what the plans do, game for game, or is far behind them."""
        self.trials = []
        for team in self._contest.teams:
            trial = self._trial(team, entry, depth, _TRIAL_GAMES)
            # With several tries, luck alone would often pass one. So it must pass again.
            if trial.gain.value > 0.1:
                trial = self._trial(team, entry, depth, _GAMES)
            self.trials.append(trial)
            if len(trial.games) == _GAMES and is_a_gain(trial.gain):
                self.is_stronger = True
                return True
        changes_nothing = all(_all_alike(one.games) and not one.gain.value for one in self.trials)
        return not changes_nothing and not all(one.gain.high < 0 for one in self.trials)

    def _trial(self, team: int, entry: Entry, depth: int, games: int) -> Trial:
        contest, run = self._contest, self._contest.fresh()
        before = contest.play(self._learned, games, run)
        after = self._play(self._learned.seating(team, entry), games, run, depth, 1 / len(contest.teams))
        return Trial(team, entry, after, after.gain_over(before, team))


def _all_alike(games: Games) -> bool:
    return all(len(set(payoffs)) == 1 for payoffs in games.payoffs)
