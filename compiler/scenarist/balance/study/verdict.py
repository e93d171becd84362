"""Says in a sentence whether the game is even under the best play found, or why the study cannot tell."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from math import fsum

from scenarist.balance.shares import MARGIN, percent, team_title
from scenarist.balance.study.contest import teams_in
from scenarist.balance.study.data import Kind, VerdictData
from scenarist.balance.study.estimates import Estimate
from scenarist.balance.study.ground import Played
from scenarist.balance.study.rounds import LEAST_GAIN, is_a_gain
from scenarist.balance.study.stages import Study
from scenarist.balance.study.standing import Standing
from scenarist.language.make import in_words

_BEST = "Under the best play found"
_NOTABLE, _NEARLY_ALL, _FEWEST_GAMES = 0.1, 0.95, 30


def outcomes(played: Iterable[Played]) -> Counter[str]:
    return Counter(
        one.result.outcome if one.result else "fault" if one.fault else "unfinished" for one in played
    )


def verdict(study: Study, standing: Standing | None) -> VerdictData:
    if standing is None:
        return VerdictData(kind="too few games", sentence="Too few games were played to tell.", cautions=[])
    judge = _Judge(study, standing)
    kind, sentence = judge.sentence()
    if kind != "none" and judge.is_a_mix:
        said = sentence.removesuffix(f" {judge.advice}")
        sentence = f"{said} No one plan is safe, so the best play is a mix.{sentence[len(said) :]}"
    return VerdictData(kind=kind, sentence=sentence, cautions=[] if kind == "none" else judge.cautions(kind))


class _Judge:
    def __init__(self, study: Study, standing: Standing) -> None:
        self._study, self._standing, self._games = study, standing, standing.games
        self._teams, self._payoffs, self._scale = (
            study.contest.teams,
            standing.payoffs,
            standing.games.stakes.scale,
        )
        self._outcomes = outcomes(standing.games.played)
        # Where the game itself can win, rivals share what is left.
        self._fair = fsum(one.value for one in self._payoffs) / len(self._teams) if self._teams[1:] else 0.5
        self._leader = max(self._teams, key=lambda team: self._payoffs[team].value)

    @property
    def is_a_mix(self) -> bool:
        """Only where plans clearly beat each other in a ring. Noise alone may mix two that are alike."""
        rounds, search = self._study.rounds, self._study.search
        if not rounds or (search and search.ladder) or self._standing.status == "untested":
            return False
        return len(self._teams) == 2 and all(map(rounds.table.must_mix, self._teams))

    def _title(self, team: int) -> str:
        return team_title(self._study.game, self._games.stakes.teams[team])

    def _part(self, outcome: str) -> float:
        return self._outcomes[outcome] / len(self._games)

    def _figure(self, payoff: float) -> str:
        return f"{self._scale.score(payoff):z,.2f}" if self._scale else percent(payoff)

    def _amount(self, payoff: Estimate) -> str:
        figures = f"{self._figure(payoff.value)} ({self._figure(payoff.low)} to {self._figure(payoff.high)})"
        return f"a {'mean score' if self._scale else 'share'} of {figures}"

    @property
    def advice(self) -> str:
        if self._study.interrupted:
            return "It was stopped early."
        if self._study.search and self._study.search.ladder:
            return "Search is the strongest play here, and is too slow to go further."
        return f"Try --games {int(float(f'{max(4 * self._study.contest.budget, 10_000):.1g}'))}."

    def sentence(self) -> tuple[Kind, str]:
        games, status = len(self._games), self._standing.status
        if self._part("fault") + self._part("unfinished") > 0.5:
            worst = max(("fault", "unfinished"), key=self._part)
            how = "stopped on a fault in the rules" if worst == "fault" else "were unfinished"
            return "none", f"There is no verdict: {self._outcomes[worst]:,} of {games:,} games {how}."
        if status == "untested" or games < _FEWEST_GAMES:
            return "too few games", (
                f"The study cannot tell: there were too few games for every side to learn. {self.advice}"
            )
        if len(self._teams) == 1:
            return self._against_the_game()
        if self._part("draw") >= _NEARLY_ALL:
            drawn = f"{percent(self._part('draw'))} of {games:,} games were drawn"
            if status == "settled":
                return "even", f"{_BEST}, the game is a draw: {drawn}."
            return (
                "unsettled",
                f"So far {drawn}, but the study cannot tell: it had not settled. {self.advice}",
            )
        if self._fair * len(self._teams) < _NOTABLE and not self._scale:
            return (
                "none",
                f"There is no verdict: no seat won in {percent(1 - self._fair * len(self._teams))} of games.",
            )
        return self._between_rivals()

    def _between_rivals(self) -> tuple[Kind, str]:
        fair, leader, payoffs, gaining = self._fair, self._leader, self._payoffs, self._standing.gaining
        best = f"{self._title(leader)}, with {self._amount(payoffs[leader])}"
        if all(fair - MARGIN <= one.low and one.high <= fair + MARGIN for one in payoffs):
            if payoffs[leader].low > fair:
                return "even", f"{_BEST}, the game is close to even: there is a small edge for {best}."
            return "even", f"{_BEST}, the game is even: the most goes to {best}."
        equal = f", where an equal one is {self._figure(fair)}" if len(payoffs) > 2 else ""
        last = min(self._teams, key=lambda team: payoffs[team].value)
        if payoffs[leader].low > fair and gaining <= {leader}:
            return (
                "uneven",
                f"{_BEST}, the game {_degree(payoffs[leader], fair)}favours {best}{equal}.",
            )
        if len(payoffs) > 2 and payoffs[last].high < fair and last not in gaining:
            worst = f"{self._title(last)}, with {self._amount(payoffs[last])}"
            return "uneven", f"{_BEST}, the game is stacked against {worst}{equal}."
        cannot = "The study cannot tell whether the game is even"
        if self._standing.status == "settled":
            return (
                "too few games",
                f"{cannot}: the figures are too rough. The best is {best}{equal}. {self.advice}",
            )
        return (
            "unsettled",
            f"{cannot}: the play had not settled. So far the best is {best}{equal}. {self.advice}",
        )

    def _against_the_game(self) -> tuple[Kind, str]:
        (share,), settled = self._standing.shares, self._standing.status == "settled"
        who = "the player wins" if len(self._games.stakes.teams[0]) == 1 else "the players win"
        wins = f"{who} {share} of the games" + (
            f", with {self._amount(self._payoffs[0])}" if self._scale else ""
        )
        if share.low >= 0.5 - MARGIN and share.high <= 0.5 + MARGIN and settled:
            return "even", f"{_BEST}, the game is an even contest: {wins}."
        if share.low > 0.5 or (share.high < 0.5 and settled):
            return "uneven", f"{_BEST}, the game is {'easy' if share.low > 0.5 else 'hard'}: {wins}."
        why = "the figures are rough" if settled else "the play had not settled"
        sentence = f"The study cannot tell how hard the game is: {why}. So far {wins}. {self.advice}"
        return "too few games" if settled else "unsettled", sentence

    def cautions(self, kind: Kind) -> list[str]:
        study, games, said = self._study, self._games, []
        counted = "is split equally" if len(self._teams) > 1 else "counts as lost"
        if self._part("unfinished") > _NOTABLE:
            part = percent(self._part("unfinished"))
            said.append(
                f"{part} of the games were unfinished. Each {counted}, so a side may gain by stalling."
            )
        if self._outcomes["fault"]:
            said.append(f"{percent(self._part('fault'))} of the games faulted, and each {counted}.")
        if _NOTABLE < self._part("draw") < _NEARLY_ALL:
            said.append(f"{percent(self._part('draw'))} of the games were drawn, and each {counted}.")
        if self._standing.status == "untested":
            return said
        if len(self._teams) > 2:
            said.append("With more than two teams, other play may be as stable and give other shares.")
        said += self._overlooked()
        results = [one.result for one in games.played if one.result]
        if len(results) >= _FEWEST_GAMES and 1 < len(teams_in(study.game, results)) < len(self._teams):
            said.append("Some seats that learned as rivals only ever won together, and split those wins.")
        if self._scale:
            said.append("The sides play for their scores, so how often they win tells little.")
        elif study.game.scores is not None:
            said.append("The sides play to win, not for their scores: both could raise those by colluding.")
        if study.search and study.search.ladder:
            return [
                *said,
                "Search beat the learned plans, so it plays here. It is strong, but proves nothing.",
            ]
        for team in self._teams:
            if kind == "uneven" and not self._scale and self._payoffs[team].value < MARGIN:
                said.append(
                    f"Nothing that {self._title(team)} tried came near. A plan in stages may be beyond the "
                    "learner: if you know of one, write it as a strategy and enter it with --bot."
                )
        for team in sorted(study.rounds.idle if study.rounds else ()):
            said.append(f"The learner found no choice that {self._title(team)} could make in another way.")
        for team in sorted(study.rounds.spoiled if study.rounds else ()):
            said.append(
                f"Learning made the play of {self._title(team)} far worse, so its failure to gain shows "
                "nothing. If you know of a better plan, write it as a strategy and enter it with --bot."
            )
        if self._is_no_better_than_random:
            said.append(
                "The best play does no better than random play would. The game may be one of luck or of "
                "guessing, or its skill may be beyond the learner."
            )
        floor = " So the figure is a floor." * (len(self._teams) == 1)
        return [*said, f"Learned plans do not look ahead or bargain, so people may find better ones.{floor}"]

    def _overlooked(self) -> Iterator[str]:
        """For each team, the option that gains it most of those that its plans leave alone."""
        for weighing in self._study.weighings:
            gains = {
                worth.option: -worth.push.cost.value
                for worth in weighing.worths.values()
                if worth.push and worth.kind == "overlooked" and -worth.push.cost.value > LEAST_GAIN
            }
            if gains:
                option = max(gains, key=gains.__getitem__)
                gain = (
                    f"{gains[option] * self._scale.unit:,.2f}"
                    if self._scale
                    else f"{100 * gains[option]:.0f}"
                )
                yield (
                    f"These figures are too low for {self._title(weighing.team)}: to take "
                    f"'{in_words(' '.join(option).strip())}' once gains {gain} points, and no plan does it. "
                    "Write that as a strategy, and enter it with --bot."
                )

    @property
    def _is_no_better_than_random(self) -> bool:
        random = [(team, games) for team, name, games in self._study.skill if name == "random"]
        return bool(random) and not any(is_a_gain(self._games.gain_over(one, team)) for team, one in random)


def _degree(payoff: Estimate, fair: float) -> str:
    return "heavily " if payoff.low > fair + 0.25 else "slightly " if payoff.high < fair + 0.12 else ""
