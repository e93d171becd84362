"""The first few hundred cases of `sweep.py`."""

import pytest
from fuzzing import KINDS, attempt, case


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_refused_clearly_or_works(kind, full, tmp_path):
    stages = set()
    for number in range(max(KINDS[kind].share // 3, 15) * (10 if full else 1)):
        data = case(kind, number)
        try:
            stages.add(attempt(kind, data, tmp_path))
        except BaseException as problem:
            problem.add_note(f"Case {number}: {data[:2000]!r}")
            raise
    assert "refused" in stages and len(stages) > 1
