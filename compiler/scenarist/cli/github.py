"""Diagnostics as GitHub Actions' workflow commands, which it shows beside the lines of a pull request."""

import os
from pathlib import Path

from scenarist.cli import output
from scenarist.support.diagnostics import Diagnostic

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def annotation(found: Diagnostic) -> str:
    place, root = found.place, Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    file = Path(place.file)
    properties = {
        "file": (file.relative_to(root) if file.is_relative_to(root) else file).as_posix(),
        "line": place.line,
        "col": place.column,
        "endColumn": place.column + place.width,
        "title": f"scenarist {found.code}",
    }
    lines = [found.message, *(f"{note} ({output.where(at)})" for note, at in found.related), found.hint]
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::{_LEVELS[found.severity]} {listed}::" + _data("\n".join(lines))


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
