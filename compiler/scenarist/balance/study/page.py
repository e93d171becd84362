"""A study as one page that needs nothing else."""

from scenarist.balance import heat, wording
from scenarist.balance.batches import Job
from scenarist.balance.page import colours_of, rendered
from scenarist.balance.study.data import StudyData
from scenarist.balance.study.wording import Wording


def page_of(job: Job, report: StudyData, again: str) -> str:
    """`again` is the command that repeats the study."""
    game = job.game
    by_title = colours_of(game, heat.scene_at_start(job))
    return rendered(
        "study/study.html",
        game=game,
        report=report,
        again=again,
        words=Wording(game, report),
        colours={side: by_title[game.title_of(side)] for side in game.sides},
        moment=wording.moment,
    )
