"""What `simulate`, `tune` and `compare` print with `--json`. The terminal and the page show the same."""

from typing import Literal, TypedDict

from scenarist.runtime.compiled.tables import OptionValue

VerdictKind = Literal["even", "uneven", "too few games", "none"]


class ShareData(TypedDict):
    share: float
    low: float
    high: float


class ScoreData(TypedDict):
    mean: float
    # A 95% interval for the mean. One game gives none.
    low: float | None
    high: float | None


class VerdictData(TypedDict):
    kind: VerdictKind
    sentence: str
    # What a reader should bear in mind.
    cautions: list[str]


class LengthData(TypedDict):
    shortest: int
    low: int
    median: int
    high: int
    longest: int
    mean: float
    bar_width: int
    bars: list[int]


class FirstPlayerData(ShareData):
    games: int
    wins: float
    edge: float | None
    sides: dict[str, dict[str, float]]
    sentence: str


class TrackData(TypedDict):
    name: str
    title: str
    moment: str


class FigureData(TrackData):
    by_side: bool
    games: list[int]
    means: dict[str, list[float]]


class Frequency(TypedDict):
    # None if it came into play, but the games cannot be told apart.
    games: int | None
    times: int


class RowData(Frequency):
    title: str


class CountData(TrackData):
    table: str
    pieces: bool
    rows: dict[str, RowData]


class UseData(Frequency):
    kind: str
    name: str
    seen: bool
    absent: bool
    description: str
    file: str
    line: int


class ExampleData(TypedDict):
    seed: int
    decisions: int
    ending: str | None
    winners: list[str]


class ReportData(TypedDict):
    title: str
    engine: str
    seed: int
    seats: list[str]
    bots: dict[str, str]
    games: int
    wins: dict[str, int]
    automaton_wins: dict[str, int]
    draws: int
    unfinished: int
    faults: int
    endings: dict[str, int]
    decisions: int
    losses: int
    seconds: float
    interrupted: bool
    max_decisions: int
    verdict: VerdictData
    shares: dict[str, ShareData]
    scores: dict[str, ScoreData]
    length: LengthData | None
    first_player: FirstPlayerData | None
    shared_wins: int
    games_counted: int
    figures: list[FigureData]
    uses: list[UseData]
    counts: list[CountData]
    examples: dict[str, ExampleData]
    diagnostics: list[dict[str, object]]


class TeamData(ShareData):
    seats: list[str]


class TrialData(TypedDict):
    values: dict[str, OptionValue]
    games: int
    draws: int
    unfinished: int
    faults: int
    wins: dict[str, int]
    teams: list[TeamData]
    length: float | None
    gap: float | None
    problem: str | None


class ConfirmationData(TrialData):
    seed: int
    bots: dict[str, str]
    verdict: VerdictData


class LineEdit(TypedDict):
    file: str
    line: int
    # None where the line is to be added.
    old: str | None
    new: str


class TuningData(TypedDict):
    seed: int
    best: dict[str, OptionValue]
    aim: str
    # Whether the best values meet the aim, and whether they are even. None if the games cannot tell.
    met: bool | None
    even: bool | None
    sentence: str
    confirmation: ConfirmationData | None
    unchanged: TrialData | None
    advice: str
    changes: list[LineEdit]
    trials: list[TrialData]
    interrupted: bool
    diagnostics: list[dict[str, object]]


class ChangeData(TypedDict):
    before: float
    after: float
    difference: float
    low: float
    high: float
    # Whether it stands out even among all the figures that were compared.
    clear: bool


ComparisonKind = Literal["wins changed", "play changed", "no change seen", "none"]


class ComparisonVerdictData(TypedDict):
    kind: ComparisonKind
    sentence: str
    cautions: list[str]
    # The largest change in a seat's share that the intervals allow.
    at_most: float | None


class RunData(TypedDict):
    title: str
    bots: dict[str, str]
    unfinished: int
    faults: int


class OutcomeData(TypedDict):
    outcome: str
    ending: str | None
    winners: list[str]


class PairData(TypedDict):
    seed: int
    before: OutcomeData
    after: OutcomeData


class ComparisonData(TypedDict):
    games: int
    seed: int
    before: RunData
    after: RunData
    verdict: ComparisonVerdictData
    alike: int
    changes: dict[str, ChangeData]
    automata: dict[str, ChangeData]
    results: dict[str, ChangeData]
    endings: dict[str, ChangeData]
    length: ChangeData | None
    scores: dict[str, ChangeData]
    figures: dict[str, dict[str, ChangeData]]
    counts: dict[str, dict[str, ChangeData]]
    uses: dict[str, dict[str, ChangeData]]
    example: PairData | None
    seconds: float
    interrupted: bool
    diagnostics: list[dict[str, object]]
