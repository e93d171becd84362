"""The `list` command."""

from scenarist.cli import flags, output
from scenarist.front import sources


def list_games(as_json: flags.Json = False) -> None:
    games = []
    for name, path in sources.bundled().items():
        kind, title = sources.first_line(path) or ("", "")
        # A game that is named for its folder is a game, even if it extends a stand-in base.
        games.append(
            {"name": name, "kind": kind if "/" in name else "game", "title": title, "path": str(path)}
        )
    if as_json:
        output.as_json(games)
    else:
        output.table([game["name"], game["kind"], game["title"]] for game in games)
