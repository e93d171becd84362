"""Makes the JSON Schema of the YAML form, for editors to complete and check a file with."""

import json
from importlib.resources import files
from pathlib import Path

from scenarist.front.syntax.yaml_forms import MAY_HOLD_NOTHING, Form, Schema, groups, schema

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
    "numbered": "Whether its places are named in figures, like 0304.",
    "optional": "Only a bot that is seated by its name follows it.",
    "secretly": "Whether it is logged for its actor alone.",
    "during": "The window in which it applies.",
    "saying": "How it reads in the log.",
    "as": "The expression that gives the text.",
    "of": "Whose or which it is.",
    "name": "A name, so that it can be dropped or replaced.",
    "clauses": "What it changes: before, after, instead of, modify, forbid, allow, whenever or decide.",
    "rulings": "How this departs from the printed rules.",
    "heading": "What the things are called on the page.",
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
    "scores": "The figure that the side has at any ending.",
    "on": "The choice that is passed.",
}
# The document's name for a key, where it differs.
_RENAMED = {"language": "version", "sheet": "heading"}
# In any script. Editors' patterns have no class for that.
_WORD = r"[^\x00-/:-@\[-^`{-\x7f]+"
_NAME = rf"^\s*{_WORD}( *\. *{_WORD})?( *[(\[].*[)\]])?\s*$"
_NO = r"^([nN][oO]|[fF][aA][lL][sS][eE])$"
_YES = r"^([yY][eE][sS]|[tT][rR][uU][eE])$"
_SCALAR = ["string", "number", "boolean"]


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _some(one: Schema) -> Schema:
    """One entry stands for a list of one."""
    return {"if": {"type": "array"}, "then": {"items": one}, "else": one}


def _has(*keys: str) -> Schema:
    return {"required": list(keys)}


def _truth(value: bool) -> Schema:
    return {"anyOf": [{"const": value}, {"type": "string", "pattern": _YES if value else _NO}]}


def _styles() -> dict[str, Schema]:
    text, code, name = _ref("text"), _ref("code"), _ref("name")
    pairs = {"type": "object", "propertyNames": {"pattern": _NAME}, "additionalProperties": code}
    cell = {"anyOf": [{"type": _SCALAR}, code]}
    named, numbered = ({"allOf": [_ref("row"), one]} for one in (_has("name"), {"not": _has("name")}))
    return {
        "text": {"type": _SCALAR, "pattern": '^[^"]*$'},
        "code": {"type": [*_SCALAR, "array"], "pattern": r"\S", "items": {"anyOf": [code, _ref("pairs")]}},
        "name": {"type": ["string", "boolean"], "pattern": _NAME},
        "steps": {"type": _SCALAR, "pattern": r"\S"},
        "flag": {"anyOf": [_truth(True), _truth(False)]},
        "list": {"anyOf": [code, _ref("pairs")]},
        "pairs": pairs,
        "texts": _some({"allOf": [text], "minLength": 1}),
        "row": {**pairs, "additionalProperties": cell},
        "rows": {"anyOf": [_some(name), _some(named), _some(numbered)]},
        "units": {"anyOf": [_some(name), _some(_ref("row"))]},
        "slots": _some(_some({"type": _SCALAR})),
    }


_SAME_STYLE = {"line": "code", "key": "code", "effect": "steps", "lines": "steps", "csv": "text"}
_SAME_STYLE |= {"members": "pairs", "rulings": "texts"}


def schema_text() -> str:
    described = _described()
    raw = {
        "title": "scn",
        "type": "object",
        "properties": {"scn": _key("steps", "Declarations in the text form.")},
        "required": ["scn"],
        "additionalProperties": False,
    }
    definitions = _styles()
    for group, forms in groups().items():
        if group != "headers":
            options = [_form(form, described[form.kind], group) for form in forms]
            definitions[group] = _some(_ref(f"one-of-{group}"))
            definitions[f"one-of-{group}"] = {"anyOf": options + [raw] * (group == "declarations")}
    top = {
        "game": "The title of a game: rules that stand alone.",
        "scenario": "The title of a scenario, which extends a game.",
        "module": "The title of a module: rules that a scenario can use.",
        "extends": _KEYS["extends"],
        "by": "Who made it.",
        "about": "A short description.",
    }
    titles = [_has(form.required[0]) for form in groups()["headers"]]
    made = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "scenarist source file",
        "description": "A game, a scenario, a module or a part of one, in YAML. Made by 'scenarist schema'.",
        "type": "object",
        "properties": {
            **{key: _key("text", words) | {"minLength": 1} for key, words in top.items()},
            "declarations": _key("declarations", "Rules, tables and the rest, in order."),
        },
        "additionalProperties": False,
        "if": {"anyOf": [*titles, _has("extends")]},
        "then": {"oneOf": titles},
        "definitions": definitions,
    }
    return json.dumps(made, indent=1) + "\n"


def _described() -> dict[str, Schema]:
    """The schema of each kind of construct in the document."""
    found: dict[str, Schema] = {}
    pending: list[object] = [schema(name) for name in ("document", "rule", "spell", "forces", "victory")]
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


def _key(style: str, description: str) -> Schema:
    return {"description": description, "allOf": [_ref(_SAME_STYLE.get(style, style))]}


def _bounds(key: str, document: Schema) -> Schema:
    """What the document's schema asks of a value, beyond its shape."""
    bounds: Schema = {
        word: document[word] for word in ("minimum", "maximum", "minLength") if word in document
    }
    if "enum" in document:
        words = [str(value).removeprefix(f"{key} ") for value in document["enum"]]
        bounds["enum"] = [*words, *(int(word) for word in words if word.isdigit())]
    if cells := document.get("items", {}).get("properties") if key == "rows" else None:
        row = {"type": "object", "properties": {name: _bounds(name, cell) for name, cell in cells.items()}}
        bounds |= _some(row)
    return bounds


def _form(form: Form, document: Schema, group: str) -> Schema:
    lead, keyed = form.required[0], document["properties"].get("keys", {})
    own = keyed.get("properties", {})
    known = document["properties"] | own
    words = _KEYS | {key: entry["description"] for key, entry in own.items()}
    words[lead] = f"{document['title'].capitalize()}. {document['description']}"
    # Rows may come from a file instead.
    required = {*form.required, *document["required"], *keyed.get("required", [])} - {"rows"}
    if len(form.holds) == 1 and form.kind not in MAY_HOLD_NOTHING:
        required.update(form.holds)
    keys = {}
    for key, style in ({slot.key: slot.style for slot in form.slots} | form.holds).items():
        style = "units" if style == "rows" and form.kind == "forces" else style
        rule = known.get(_RENAMED.get(key, key))
        is_text = style == "csv" or (style == "text" and rule is None)
        keys[key] = _key(style, words[key]) | ({"minLength": 1} if is_text else _bounds(key, rule or {}))
        if (key in required and style != "code") or (style in ("list", "texts") and key != "choices"):
            keys[key]["minItems"] = 1
        if style == "pairs" and key != "parameters":
            keys[key]["minProperties"] = 1
    if group == "declarations":
        keys["replace"] = _key("flag", "Whether it takes the place of an earlier one.")
        keys["replace"] |= {} if "replace" in known else _truth(False)
    return {
        "title": lead,
        "type": "object",
        "properties": keys,
        "required": [key for key in keys if key in required],
        "additionalProperties": False,
        **_together(form),
    }


def _together(form: Form) -> Schema:
    """Which keys need each other, and which cannot go together."""
    rows = {"required": ["rows"], "properties": {"rows": {"minItems": 1}}}
    one_source = {"not": {"allOf": [rows, _has("rows from")]}}
    match form.kind:
        case "table":
            return one_source
        case "extension":
            return one_source | {"anyOf": [rows, _has("rows from")]}
        case "forces":
            one_name = {"of": {"properties": {"forces": {"maxItems": 1}}}}
            return one_source | {"anyOf": [rows, _has("rows from"), _has("budget")], "dependencies": one_name}
        case "modify" if "divided by" not in form.keys:
            return {"not": _has("rounded")}
        case "track":
            moment = {"anyOf": [_has("before"), _has("after")]}
            return {"not": _has("before", "after"), "dependencies": {"when": moment}}
        case "pass_tactic":
            return {"not": {"properties": {"pass": _truth(False)}}}
        case "moment" | "any_moment":
            measured = {"properties": {"endings": _some(_has("figures"))}}
            plain = {"properties": {"endings": _some({"not": _has("figures")})}}
            return {"if": _has("by"), "then": measured, "else": plain}
    return {}
