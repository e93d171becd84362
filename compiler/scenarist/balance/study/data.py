"""What `study --json` prints. The terminal and the page show the same. A team goes by its first seat."""

from typing import Literal, TypedDict

from scenarist.balance.data import ScoreData, ShareData, TrackData

Kind = Literal["even", "uneven", "unsettled", "too few games", "none"]
Status = Literal["settled", "still moving", "untested"]
Origin = Literal["random", "written", "given", "learned", "borrowed", "search"]
WorthKind = Literal[
    "must-have",
    "helps",
    "replaceable",
    "forced",
    "costs little",
    "outclassed",
    "never worth it",
    "better without",
    "overlooked",
    "seldom taken",
    "cannot tell",
]


class VerdictData(TypedDict):
    kind: Kind
    sentence: str
    cautions: list[str]


class ChangeData(TypedDict):
    difference: float
    low: float
    high: float


class ResultsData(TypedDict):
    games: int
    wins: dict[str, int]
    draws: int
    unfinished: int
    faults: int


class StartData(TypedDict):
    bot: str
    games: int
    shares: dict[str, ShareData]
    # From there to the best play.
    moved: dict[str, ChangeData]


class RoundData(TypedDict):
    seat: str
    plan: str
    # Those that went into learning it: none if it was borrowed.
    games: int
    # The team's payoff under the solution so far, and with this reply to it.
    before: float
    after: float
    gain: ChangeData
    gained: bool
    # The games behind each of those payoffs.
    tested: int


class PlanData(TypedDict):
    seat: str
    name: str
    origin: Origin
    # How often the best play uses it.
    weight: float
    dominant: bool
    # What `--bot` takes, that file's text, and what the plan does in a few lines.
    bot: str
    text: str
    lines: list[str]


class CellData(TypedDict):
    plans: dict[str, str]
    games: int
    shares: dict[str, float]
    payoffs: dict[str, float]


class SkillData(TypedDict):
    seat: str
    bot: str
    games: int
    payoff: ShareData
    # Over the best play, and whether that is clear.
    gain: ChangeData
    gained: bool


class DepthData(TypedDict):
    bot: str
    games: int
    payoffs: dict[str, ShareData]


class CostData(ChangeData):
    # The points of the nudge, the games that were played with it, and the times a game that it was taken.
    nudge: int
    games: int
    taken: float


class ChoiceData(TypedDict):
    seat: str
    choice: str
    option: str
    effect: float
    low: float
    high: float
    kind: WorthKind
    taken: float
    relearned: bool
    # The same in points, if the sides play for scores.
    score: ChangeData | None
    # What it costs, as a payoff, to be made to take it.
    cost: CostData | None
    # The same at the first chance. It is there if `cost` seemed a gain, and so was measured again.
    first_chance: CostData | None
    outclassed_by: str | None


class FindingData(TypedDict):
    kind: Literal["wins", "draws", "foretells", "settled by", "overtaken"]
    sentence: str
    track: str | None
    moment: int | None
    share: ShareData
    seed: int
    command: str


class WinnersData(TypedDict):
    games: list[int]
    means: dict[str, list[float]]


class SplitTrackData(TrackData):
    by_side: bool
    by_winner: dict[str, WinnersData]


class WhyData(TypedDict):
    findings: list[FindingData]
    tracks: list[SplitTrackData]
    notes: list[str]


class StudyData(TypedDict):
    title: str
    seed: int
    # None for the default, which is of work.
    budget: int | None
    games: int
    interrupted: bool
    teams: list[list[str]]
    # A payoff is a share, or a score if they play for scores.
    plays_for: Literal["wins", "scores"]
    verdict: VerdictData
    status: Status
    shares: dict[str, ShareData]
    scores: dict[str, ScoreData]
    results: ResultsData
    start: StartData | None
    rounds: list[RoundData]
    plans: list[PlanData]
    table: list[CellData]
    skill: list[SkillData]
    search: list[DepthData]
    choices: list[ChoiceData]
    choice_notes: list[str]
    why: WhyData
    diagnostics: list[dict[str, object]]
