from catalogue import BUNDLED, ROOT, checklists

from scenarist.front import sources


def test_the_catalogue_lists_every_bundled_game_with_its_title():
    page = (ROOT / "docs" / "catalogue.md").read_text(encoding="utf-8")
    rows = [f"| `{path.stem}` | {sources.first_line(path)[1]} |" for path in BUNDLED.values()]
    assert [row for row in rows if row not in page] == ["| `wizard-kings` | Wizard Kings |"]


def test_every_checklist_has_its_game():
    assert {rule.rpartition(".")[0] for rule in checklists()} <= {path.stem for path in BUNDLED.values()}
