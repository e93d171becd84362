"""The agent-environment cycle. An agent is a seat, and a step gives one part of an answer."""

import random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from scenarist.api import Game, Part, Result, State, Target, load
from scenarist.pettingzoo.encoding import Actions, Observations
from scenarist.table.scene.ink import printable

_FIGURES = np.iinfo(np.int32)
_MODES = ("ansi", "human")


class Environment(AECEnv):  # type: ignore[misc]
    def __init__(self, game: Game, render_mode: str | None, max_decisions: int | None, numbers: int) -> None:
        super().__init__()
        if render_mode not in (None, *_MODES):
            raise ValueError(f"The render_mode is 'ansi' or 'human', not {render_mode!r}.")
        self.metadata = {"name": game.title, "render_modes": [*_MODES], "is_parallelizable": False}
        self.render_mode, self.possible_agents = render_mode, game.seats
        self._game, self._seeds = game, random.Random()
        self._limit = game._compiled.decision_limit if max_decisions is None else max_decisions
        self._actions, self._observations = Actions(game._compiled, numbers), Observations(game._compiled)
        self.action_spaces = {seat: spaces.Discrete(self._actions.count) for seat in game.seats}
        self.observation_spaces = {
            seat: spaces.Dict(
                observation=spaces.Box(_FIGURES.min, _FIGURES.max, (self._observations.size,), np.int32),
                action_mask=spaces.Box(0, 1, (self._actions.count,), np.int8),
            )
            for seat in game.seats
        }
        self._state: State | None = None

    @property
    def layout(self) -> dict[str, slice]:
        """Where each field lies in an observation."""
        return dict(self._observations.slices)

    @property
    def _playing(self) -> State:
        if self._state is None:
            raise RuntimeError("Call reset() first.")
        return self._state

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._state = self._game.start(self._seeds.getrandbits(53) if seed is None else seed)
        if seed is not None:
            self._seeds.seed(int(seed))
        self.agents = list(self.possible_agents)
        self.agent_selection, self._skip_agent_selection = self.agents[0], None
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self._answer: list[tuple[int, Part]] = []
        self._lines_printed = dict.fromkeys(self.agents, 0)
        self._ask(self._state.next_parts())

    def step(self, action: int | None) -> None:
        state, seat = self._playing, self.agent_selection
        if self.terminations[seat] or self.truncations[seat]:
            self._was_dead_step(action)
            return
        if action is None or int(action) not in self._offered:
            raise ValueError(
                f"Action {action} is not legal now. The action_mask allows {list(self._offered)}."
            )
        answer = [*self._answer, (int(action), self._offered[int(action)])]
        parts = [part for _, part in answer]
        if not (following := state.next_parts(*parts)):
            state.apply(parts)
            answer, following = [], state.next_parts()
        self._answer, self._cumulative_rewards[seat] = answer, 0
        self._ask(following)

    def _ask(self, parts: list[Part]) -> None:
        state, result = self._playing, self._playing.result
        is_cut_short = result is None and state.decisions >= self._limit
        self._offered = {} if is_cut_short else self._actions.numbered(parts)
        self.agent_selection = state.seat or self.agent_selection
        self.terminations = dict.fromkeys(self.agents, result is not None)
        self.truncations = dict.fromkeys(self.agents, is_cut_short)
        self.infos = {
            seat: {"options": dict(self._offered) if seat == state.seat else {}} for seat in self.agents
        }
        self.rewards = {seat: self._reward(seat, result) if result else 0 for seat in self.agents}
        self._accumulate_rewards()
        if self.render_mode == "human" and not self._answer:
            self.render()

    def _reward(self, seat: str, result: Result) -> int:
        if not result.scores:
            return 0 if result.outcome == "draw" else 1 if seat in result.winners else -1
        game = self._game._compiled
        number = game.sides.index(seat) + 1
        return sum(
            result.scores[side] for side, by in zip(game.sides, game.players, strict=True) if by == number
        )

    def observe(self, agent: str) -> dict[str, Any]:
        state = self._playing
        is_asked = agent == state.seat
        mask = np.zeros(self._actions.count, np.int8)
        mask[list(self._offered) if is_asked else []] = 1
        question, answer = (
            (state.question, [number for number, _ in self._answer]) if is_asked else (None, [])
        )
        vector = self._observations.vector(agent, question, answer, state.view(agent).fields)
        return {"observation": vector, "action_mask": mask}

    def render(self) -> str | None:
        """The log and the board, as the selected agent sees them. For a human, no line is printed twice."""
        if self.render_mode is None:
            return None
        seen = self._playing.view(self.agent_selection)
        if self.render_mode == "ansi":
            return "\n".join([*seen.log, seen.board]).rstrip()
        printed = self._lines_printed[self.agent_selection]
        self._lines_printed[self.agent_selection] = len(seen.log)
        print(printable("\n".join([*seen.log[printed:], seen.board]).rstrip()))
        return None

    def close(self) -> None:
        pass


def env(
    game: Game | Target,
    *,
    render_mode: str | None = None,
    max_decisions: int | None = None,
    numbers: int = 256,
) -> Environment:
    """Where a game offers figures, those below `numbers` have actions of their own."""
    return Environment(game if isinstance(game, Game) else load(game), render_mode, max_decisions, numbers)
