"""Bytes in, text out, however the file was saved."""

import codecs
import re

from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def decoded(path: str, data: bytes) -> str:
    """The text, with \\n at the ends of its lines."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as problem:
        before = _with_newlines(problem.object[: problem.start].decode(encoding, "replace"))
        if encoding != "utf-8":
            raise _refusal(path, before, f"This file starts as {encoding[:6].upper()}, but is not.") from None
        text = _windows(path, data, before)
    if "\0" in text:
        raise _refusal(path, _with_newlines(text.partition("\0")[0]), "This file is not plain text.")
    return _with_newlines(text).removesuffix("\x1a")


def _unmarked(data: bytes) -> str:
    """Spaces and line ends give UTF-16 its zero bytes, in any script."""
    even, odd = data[::2].count(0), data[1::2].count(0)
    if len(data) % 2 or max(even, odd) * 20 <= len(data):
        return "utf-8"
    return "utf-16-le" if odd > even else "utf-16-be"


def _windows(path: str, data: bytes, before: str) -> str:
    # A word such as "É…" is by chance valid UTF-8 too, but accented letters and curly quotes are not.
    if re.search("[\u00a0-\u00ff\u2010-\u2026]", data.decode("utf-8", "ignore")):
        raise _refusal(
            path, before, "This file mixes UTF-8 with another encoding, so its letters are in doubt."
        )
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        raise _refusal(path, before, "This file is not in UTF-8, UTF-16 or Windows-1252.") from None


def _with_newlines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def _refusal(path: str, before: str, message: str) -> ScenarioError:
    place = Place(path, before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1)
    return ScenarioError(Diagnostic("file", message, place, "Save it as plain text, in UTF-8."))
