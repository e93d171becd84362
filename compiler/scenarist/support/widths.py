"""How wide text is in a terminal, from the standard library alone, as what plays a game needs no other."""

import re
from unicodedata import category, east_asian_width

# What a zero-width joiner adds to a picture, and skin tones, take no room of their own.
_JOINED = re.compile("\u200d.|[\U0001f3fb-\U0001f3ff]")
_AS_A_PICTURE = re.compile(".\ufe0f")


def columns_of(text: str) -> int:
    if text.isascii():
        return len(text)
    letters = _AS_A_PICTURE.sub("\u3000", _JOINED.sub("", text))
    return sum(
        1 + (east_asian_width(one) in "WF") for one in letters if category(one) not in ("Mn", "Me", "Cf")
    )
