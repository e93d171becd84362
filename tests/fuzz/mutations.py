"""Seeded damage to text, bytes and JSON."""

import json
import re

_TOKEN = re.compile(r'"[^"\n]*"|\w+|\s+|.', re.DOTALL)
_SIGNS = [
    *"()[]{}:,.|#\"'=+-*/<>!&%@?;\\_~`$^\t\n\r",
    *("..", "==", "+=", ": ", "\n  ", "\n- ", "{{", "(s)", '""', '"{"', '"{}"', "[]", "()", ", then "),
    *(
        "0",
        "-1",
        "007",
        "255",
        "256",
        "65536",
        "1000000000",
        "2147483648",
        "9" * 30,
        "1.5",
        "1e9",
        "0d0",
        "d0",
    ),
    *("none", "yes", "no", "pass", "not ", " in ", " for ", " where ", " if ", "new ", "it", "actor", "Side"),
    *(
        "&a ",
        "*a",
        "!!set ",
        "<<: ",
        "? ",
        "|-\n",
        ">\n",
        "---\n",
        "null",
        "%YAML 1.1\n",
        "%YAML 1.3\n---\n",
        "\\UFFFFFFFF",
        "sep=",
        "\\x",
        "\\U",
    ),
    *"\0\x0b\x0c\x1a\x1b\x7f\x85\xa0\xb2\xdf\xe9\u0130\u0301\u0663\u200b\u2013\u201c\u201d\u2026\u2028\u202e",
    *"\u2167\u4e2d\ufb01\ufeff\uffff\U0001f3b2",
]
_FIGURES = (0, 1, 2, -1, 7, 8, 255, 256, 2**16, 2**31 - 1, 2**31, 2**32, 2**63 - 1, -(2**63), 2**64)
_ODDITIES = (None, True, "", "x", "{value}", "\ud800", "\x1b[2J", 1.0, 0.5, [], [[]], [0], {}, {"": 0})


def _sort_of(token):
    return (
        "text"
        if token[0] == '"'
        else "figure"
        if token.isdigit()
        else token.isidentifier() or token.isspace()
    )


def _token_mutation(dice, text, donor):
    tokens, others = _TOKEN.findall(text) or [""], _TOKEN.findall(donor)
    at = dice.randrange(len(tokens))
    match dice.randrange(8):
        case 0:
            del tokens[at : at + dice.randint(1, 3)]
        case 1:
            tokens.insert(at, dice.choice(_SIGNS))
        case 2:
            tokens[at] = dice.choice(_SIGNS)
        case 3:
            tokens[at:at] = tokens[at : at + dice.randint(1, 4)] * dice.choice((1, 1, 2, 40))
        case 4:
            start = dice.randrange(len(others))
            tokens[at : at + dice.randint(0, 3)] = others[start : start + dice.randint(1, 6)]
        case _:
            # Like for like usually still parses, and so reaches the later stages.
            at = dice.choice([n for n, token in enumerate(tokens) if token.strip()[:1].isalnum()] or [at])
            pool = dice.choice((tokens, tokens, others, _SIGNS))
            tokens[at] = dice.choice(
                [t for t in pool if t and _sort_of(t) == _sort_of(tokens[at] or "x")] or ["x"]
            )
    return "".join(tokens)


def _line_mutation(dice, text, donor):
    lines = text.split("\n")
    at = dice.randrange(len(lines))
    match dice.randrange(5):
        case 0:
            del lines[at]
        case 1:
            lines.insert(at, dice.choice(lines))
        case 2:
            lines.insert(dice.randrange(len(lines)), lines.pop(at))
        case 3:
            lines[at] = dice.choice(("", " ", "  ", "    ", "\t")) + lines[at].lstrip()
        case _:
            margin = re.match(" *", lines[at])[0]
            lines.insert(at, margin + dice.choice(donor.split("\n")).lstrip())
    return "\n".join(lines)


def _character_mutation(dice, text, _):
    at = dice.randint(0, len(text))
    return dice.choice((text[:at], text[:at] + text[at + 1 :], text[:at] + dice.choice(_SIGNS) + text[at:]))


def damaged_text(dice, text, donor):
    """As bytes, and never the same as before. The donor lends words and lines."""
    changed = text
    while changed == text:
        for _ in range(dice.choice((1, 1, 1, 2, 3))):
            mutation = dice.choices((_token_mutation, _line_mutation, _character_mutation), (6, 2, 2))[0]
            changed = mutation(dice, changed, donor)
    data = changed.encode(
        dice.choices(("utf-8", "utf-8-sig", "utf-16", "cp1252"), (30, 1, 1, 1))[0], "replace"
    )
    return damaged_bytes(dice, data) if dice.random() < 0.04 else data


def damaged_bytes(dice, data):
    at = dice.randint(0, len(data))
    return data[:at] + dice.randbytes(dice.randint(0, 2)) + data[at + dice.choice((0, 1, 1, 9, len(data))) :]


def damaged_json(dice, text, keys=None):
    """Changes one or two parts, under these keys if any are given. Small tables are as likely as large."""
    if dice.random() < 0.05:
        return damaged_bytes(dice, text.encode())
    whole = json.loads(text)
    for _ in range(dice.choice((1, 1, 2))):
        holder, key = whole, dice.choice([key for key in keys or whole if key in whole])
        while isinstance(holder[key], dict | list) and holder[key] and dice.random() < 0.93:
            holder = holder[key]
            key = dice.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        _change(dice, holder, key)
    return json.dumps(whole).encode()


def _change(dice, holder, key):
    old, way = holder[key], dice.randrange(10)
    if way == 0:
        del holder[key]
    elif way == 1:
        holder[key] = json.loads(json.dumps(dice.choice(_ODDITIES)))
    elif way == 2:
        holder[key] = json.loads(
            json.dumps(dice.choice(list(holder.values() if isinstance(holder, dict) else holder)))
        )
    elif isinstance(old, bool):
        holder[key] = not old
    elif isinstance(old, int):
        holder[key] = dice.choice((old + 1, old - 1, old + 8, old - 8, old * 2, dice.choice(_FIGURES)))
    elif isinstance(old, str):
        holder[key] = _token_mutation(dice, old, old or "x")
    elif isinstance(old, list):
        holder[key] = dice.choice((old[1:], old[:-1], old + old[-1:], old[::-1], []))
    else:
        holder[key] = dice.choice(_FIGURES)
