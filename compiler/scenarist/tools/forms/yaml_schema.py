"""Makes the JSON Schema of the YAML form, for editors to complete and check a file with."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from scenarist.front.syntax.yaml_forms import Form, groups, schema

SCHEMA_FILE = Path(str(files("scenarist.schemas"))).resolve() / "yaml.schema.json"

_KEYS = {
    "extends": "The game or scenario that this one builds on.",
    "description": "What it does, in words.",
    "do": "Statements of the language. Write several under 'do: |'.",
    "is": "The expression that gives it.",
    "to": "The new figure.",
    "plus": "What is added.",
    "minus": "What is taken away.",
    "times": "What it is multiplied by.",
    "divided by": "What it is divided by.",
    "at least": "The least that it can be.",
    "at most": "The most that it can be.",
    "rounded": "'up' or 'down'.",
    "type": "A type, such as 0..10, yes/no, Hex or none, or set of Hex.",
    "start": "What it holds at first.",
    "traits": "Such as hidden, clamped, seen by SIDES, or reset after NAME.",
    "values": "What the players can choose from: a range, a list or yes/no.",
    "default": "What applies unless the players choose.",
    "needs": "Variants that this one switches on too.",
    "then": "The declarations that apply in that case.",
    "when": "The condition under which this applies.",
    "where": "Which pairs of figures have a row.",
    "columns": "Each column's name and type, with '= default' if it has one.",
    "parameters": "Each parameter's name and type, with '= default' if it has one.",
    "choices": "What is chosen: 'name in things', 'name: Type', or 'name = expression'.",
    "gives": "The type of the result.",
    "rows": "Each row as {column: cell}, or just the names of the rows.",
    "rows from": "A CSV file that holds the rows.",
    "lines": "The picture, under 'lines: |'. Each line starts and ends with a bar.",
    "fields": "Each field's name, with its type or starting value.",
    "up to": "The most that there can be.",
    "played by": "The side that decides for it, or nobody.",
    "secretly": "Whether it is logged for its actor alone.",
    "during": "The window in which it applies.",
    "saying": "How it reads in the log.",
    "as": "The expression that gives the text.",
    "of": "Whose or which it is.",
    "name": "A name, so that it can be dropped or replaced.",
    "clauses": "What it changes: before, after, instead of, modify, forbid, allow, whenever or decide.",
    "rulings": "How this departs from the printed rules.",
    "despite": "The rule whose ban is lifted.",
    "for": "The sides that it applies to.",
    "prefer": "How the options are ranked, such as 'highest steps, then lowest cost'.",
    "before": "The procedure or action that it comes before.",
    "after": "The procedure or action that it comes after.",
    "whenever": "The condition, which is tested after every action.",
    "holds": "What must always be true.",
    "covers": "The ids of the printed rules that the test covers.",
    "with": "Options, variants and modules for this test.",
    "by": "The figure that the endings' ranges measure.",
    "endings": "The ways to end, of which the first that holds applies.",
    "figures": "The range in which this ending holds, such as 10..20.",
    "grade": "'decisively' or 'marginally'.",
    "label": "How reports name this ending.",
    "on": "The choice that is passed.",
}
_TEXT: dict[str, Any] = {"type": ["string", "number", "boolean"]}
_CODE: dict[str, Any] = {"type": ["string", "integer", "boolean", "array"]}
_PAIRS = {"type": "object", "additionalProperties": _CODE}
_CELL = {"type": ["string", "number", "boolean", "array"]}
_TEXTS = {"type": [*_TEXT["type"], "array"], "items": _TEXT}
_STYLES: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("code", "line", "key", "list"), _CODE),
    **dict.fromkeys(("name", "steps", "effect", "lines", "csv"), {"type": "string"}),  # noqa: RUF024
    **dict.fromkeys(("pairs", "members"), _PAIRS),
    **dict.fromkeys(("texts", "rulings"), _TEXTS),
    "text": _TEXT,
    "flag": {"type": "boolean"},
    "rows": {"type": "array", "items": {"type": ["string", "object"], "additionalProperties": _CELL}},
    "slots": {"type": "array", "items": {"type": "array", "items": _TEXT}},
}


def schema_text() -> str:
    described = _described()
    raw = {
        "title": "scn",
        "type": "object",
        "properties": {"scn": {"type": "string", "description": "Declarations in the text form."}},
        "required": ["scn"],
        "additionalProperties": False,
    }
    lists = {
        group: {
            "type": "array",
            "items": {
                "anyOf": [_form(f, described[f.kind]) for f in forms] + [raw] * (group == "declarations")
            },
        }
        for group, forms in groups().items()
        if group != "headers"
    }
    top = {
        "game": "The title of a game: rules that stand alone.",
        "scenario": "The title of a scenario, which extends a game.",
        "module": "The title of a module: rules that a scenario can use.",
        "extends": _KEYS["extends"],
        "by": "Who made it.",
        "about": "A short description.",
    }
    made = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "scenarist source file",
        "description": "A game, a scenario, a module or a part of one, in YAML. Made by 'scenarist schema'.",
        "type": "object",
        "properties": {
            **{key: {**_TEXT, "description": words} for key, words in top.items()},
            "declarations": {
                **_style("declarations"),
                "description": "Rules, tables and the rest, in order.",
            },
        },
        "additionalProperties": False,
        "definitions": lists,
    }
    return json.dumps(made, indent=1) + "\n"


def _described() -> dict[str, Any]:
    """The schema of each kind of construct in the document."""
    found: dict[str, Any] = {}
    pending: list[Any] = [schema(name) for name in ("document", "rule", "spell", "forces", "victory")]
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            kind = part.get("properties", {}).get("kind", {})
            if "description" in part and isinstance(kind, dict):
                found |= dict.fromkeys([kind["const"]] if "const" in kind else kind.get("enum", []), part)
            pending += part.values()
        elif isinstance(part, list):
            pending += part
    return found


def _style(style: str) -> dict[str, Any]:
    return _STYLES.get(style) or {"allOf": [{"$ref": f"#/definitions/{style}"}]}


def _form(form: Form, document: dict[str, Any]) -> dict[str, Any]:
    lead, known = form.required[0], document["properties"]
    own = {key: entry["description"] for key, entry in known.get("keys", {}).get("properties", {}).items()}
    words = _KEYS | own | {lead: f"{document['title'].capitalize()}. {document['description']}"}
    styles = {slot.key: slot.style for slot in form.slots} | form.holds
    keys = {key: {**_style(style), "description": words[key]} for key, style in styles.items()}
    if "replace" in known:
        keys["replace"] = {"type": "boolean", "description": "Whether it takes the place of an earlier one."}
    return {
        "title": lead,
        "type": "object",
        "properties": keys,
        "required": form.required,
        "additionalProperties": False,
    }
