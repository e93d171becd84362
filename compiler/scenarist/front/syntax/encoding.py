"""Bytes in, text out, however the file was saved."""

import math
import re
from typing import TYPE_CHECKING, NamedTuple

from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# In order of preference. A file with no mark that says otherwise is UTF-8 if it can be.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "utf_16_le", "utf_16_be"]


class Reading(NamedTuple):
    # With \n at the ends of its lines.
    text: str
    # The encoding, if nothing but the look of the bytes told it.
    guess: str | None


def read(path: str, data: bytes) -> Reading:
    # Imported here, since a run on a warm cache decodes nothing.
    from charset_normalizer import from_bytes

    # The library's own first choice takes short UTF-8 files for UTF-16, and its threshold refuses drawings.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    # It files some readings under others whose text has the same hash.
    plain = [one for match in matches for one in (match, *match.submatch) if _is_plain(one)]
    if not plain:
        message = "This file is not plain text in UTF-8, UTF-16 or Windows-1252."
        place = Place(path, data.count(b"\n", 0, max(data.find(b"\0"), 0)) + 1)
        raise ScenarioError(Diagnostic("file", message, place, "Save it as plain text, in UTF-8."))
    match = min(plain, key=lambda one: _ENCODINGS.index(one.encoding.replace("_be", "_le")))
    text = re.sub(r"\r\r?\n|\r", "\n", str(match)).removesuffix("\x1a")
    return Reading(text, None if match.bom or match.encoding == "utf_8" else match.encoding)


def _is_plain(match: "CharsetMatch") -> bool:
    """Any even number of bytes can be read as UTF-16, but the line ends of another encoding are lost."""
    text = str(match)
    return "\0" not in text and (match.bom or "\n" in text or b"\n" not in match.raw)


def decoded(path: str, data: bytes) -> str:
    return read(path, data).text
