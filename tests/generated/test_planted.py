"""The generated games must notice a fault that is planted in the compiler."""

from random import Random

import pytest
from generator import Generator
from lockstep import Disagreement, Lockstep

from scenarist.codegen import stamps, storage
from scenarist.codegen.bots import preferences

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
