"""The generated games must notice a fault that is planted in the compiler."""

from random import Random

import pytest
from boards import Boards
from generator import Generator
from lockstep import Disagreement, Lockstep

from scenarist.codegen import bitsets, stamps, storage
from scenarist.codegen.bots import preferences
from scenarist.passes import sift

PLANTED = {
    "a changed set or list keeps its stamp": (stamps, "note_group", lambda *_: None),
    "a join keeps its stamps": (stamps, "note_join", lambda *_: None),
    "a new piece is in no index": (storage, "enter_index", lambda *_: None),
    "a loser is never dropped": (preferences.Contest, "_compare", lambda *_: None),
}


@pytest.mark.full
@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found(fault, tmp_path, monkeypatch):
    monkeypatch.setattr(*PLANTED[fault])
    with pytest.raises(Disagreement):
        for seed in range(30):
            path = tmp_path / f"game{seed}.scn"
            path.write_text(Generator(Random(seed).randrange).game(), encoding="utf-8")
            Lockstep(path, twin_decisions=0).play()


@pytest.mark.full
@pytest.mark.parametrize(
    "fault",
    [(sift, "_TURNED", {sign: sign for sign in sift._TURNED}), (bitsets, "is_any", lambda words: words[0])],
    ids=["a comparison is not turned round", "only a set's first word counts"],
)
def test_a_fault_in_the_passes_for_boards_is_found(fault, tmp_path, monkeypatch):
    monkeypatch.setattr(*fault)
    with pytest.raises(Disagreement):
        for seed in range(30):
            path = tmp_path / f"game{seed}.scn"
            path.write_text(Boards(Random(seed).randrange).game(), encoding="utf-8")
            Lockstep(path, twin_decisions=0).play()
