"""How each construct of the language is written in YAML. The reader, the writer and the schema follow this.

A form's `head` is the construct's first line, with `{key}` or `{key:style}` where a YAML value goes,
and `<...>` round what may be left out. `holds` gives the keys for what stands after its colon.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

from scenarist.support.conformance import schema_file

# A JSON Schema, whose keywords each take another type.
Schema = dict[str, Any]
# The kinds whose first line may be all there is of them.
MAY_HOLD_NOTHING = ("variant", "table", "piece", "decide", "track", "tactic")


class Slot(NamedTuple):
    key: str
    # code, name, text, list, texts, pairs, or flag (the key is itself a word of the line).
    style: str


@dataclass(frozen=True, eq=False)
class Form:
    # Its kind in the document's schemas.
    kind: str
    head: str
    # A key's style: a group of forms, or steps, code, line, key, members, rows, csv, slots, lines, rulings.
    holds: dict[str, str] = field(default_factory=dict)

    @cached_property
    def parts(self) -> list[tuple[bool, list[str | Slot]]]:
        """The stretches of the head, and whether each may be left out."""
        return [
            (
                bool(number % 2),
                [
                    Slot(part.partition(":")[0], part.partition(":")[2] or "code") if place % 2 else part
                    for place, part in enumerate(re.split("[{}]", stretch))
                    if part
                ],
            )
            for number, stretch in enumerate(re.split("[<>]", self.head))
        ]

    @cached_property
    def slots(self) -> list[Slot]:
        return [part for _, parts in self.parts for part in parts if isinstance(part, Slot)]

    @cached_property
    def required(self) -> list[str]:
        """The first of these tells which form a mapping has."""
        fixed = [
            p.key for optional, parts in self.parts if not optional for p in parts if isinstance(p, Slot)
        ]
        return fixed or list(self.holds)[:1]

    @cached_property
    def keys(self) -> list[str]:
        return [*(slot.key for slot in self.slots), *self.holds]


def schema(name: str) -> Schema:
    return schema_file(f"{name}.schema.json")


def _keys_of(name: str) -> dict[str, str]:
    return dict.fromkeys(schema(name)["properties"]["keys"]["properties"], "key")


_ABOUT = "< {description:text}>"
_WHEN = "< when {when}>"
_ROUTINE = "<({parameters:pairs})>< gives {gives}>"
_STORAGE = ": {type}< = {start}><, {traits:list}>"
_TACTIC = "< during {during:name}>< for {for}>" + _WHEN
_DO = {"do": "steps"}
_ROWS = {"rows from": "csv", "rows": "rows"}
_ENTRIES = {"rulings": "rulings", "clauses": "clauses"}
_OPERATORS = {"to": "=", "plus": "+", "minus": "-", "times": "*", "divided by": "/"}
_OPERATORS |= {"at least": "at least", "at most": "at most"}
_MODIFIERS = [
    Form("modify", f"modify {{modify:name}} {sign} {{{key}}}< rounded {{rounded:name}}>{_WHEN}")
    for key, sign in _OPERATORS.items()
]


@cache
def groups() -> dict[str, list[Form]]:
    notes = [Form("note", f"{word} {{{word}:text}}") for word in ("by", "about", "ruling")]
    return {
        "headers": [
            Form("header", f"{word} {{{word}:text}}< extends {{extends:text}}>")
            for word in ("game", "scenario", "module")
        ],
        "declarations": [
            Form("language", "language {language}"),
            *notes,
            Form("import", "use {use:text}"),
            Form("import", "include {include:text}"),
            Form("setting", "set {set:name} = {to}"),
            Form("drop", "drop {drop:list}"),
            Form("const", "const {const:name}<: {type}> = {is}"),
            Form("option", "option {option:name}" + _ABOUT + ": {values} = {default}"),
            Form(
                "variant",
                "variant {variant:name}" + _ABOUT + "< needs {needs:list}>",
                {"then": "declarations"},
            ),
            Form("condition", "when {when}", {"then": "declarations"}),
            Form("standalone", "standalone", {"standalone": "declarations"}),
            Form("table", "table {table:name}<({columns:pairs})>", _ROWS),
            Form("extension", "extend {extend:name}", _ROWS),
            Form("grid", "grid {grid:name}({columns:pairs})< {numbered:flag}>< where {where}>"),
            Form("piece", "piece {piece:name} up to {up to}", {"fields": "members"}),
            Form("var", "var {var:name}" + _STORAGE),
            Form("field", "field {field:name}" + _STORAGE),
            Form("side", "side {side:name}<({fields:pairs})>< played by {played by:name}>"),
            Form("sides", "sides {sides:list}< up to {up to}>"),
            Form("windows", "window {window:list}"),
            Form("board", "board", {"board": "slots"}),
            Form("drawing", "drawing of {drawing of:name}", {"lines": "lines"}),
            Form("value", "value {value:name}" + _ROUTINE + " = {is}"),
            Form("value", "value {value:name}" + _ROUTINE, _DO),
            Form("procedure", "procedure {procedure:name}" + _ROUTINE, _DO),
            Form("script", "script {script:name}" + _ROUTINE, _DO),
            Form(
                "action",
                "action {action:name}<({choices:list})>< {secretly:flag}> during {during:list}"
                "< saying {saying:text}>",
                _DO,
            ),
            Form("describe", "describe {describe:name}: {type:name} as {as}"),
            Form("phrase", "describe {describe:name} as {as:text}"),
            Form("display", "display", {"display": "steps"}),
            Form("sheet", "sheet< {name:name}> {sheet:text}< for {for}>", _DO),
            Form("look", "look< of {of}>", {"look": "steps"}),
            Form("explanation", "explain {explain:name}", _DO),
            Form("kit", "kit< {heading:text}>< of {of}>", {"kit": "steps"}),
            Form("rule", "rule {rule:name}" + _ABOUT, _ENTRIES),
            Form(
                "spell", "spell {spell:name}" + _ABOUT, {**_keys_of("spell"), "effect": "effect", **_ENTRIES}
            ),
            Form(
                "forces",
                "forces {forces:list}< of {of:list}>" + _ABOUT,
                _ROWS | _keys_of("forces") | _ENTRIES,
            ),
            Form("victory", "victory< {name:name}>", {"victory": "moments", "rulings": "rulings"}),
            Form("check", "check {check:name}" + _ABOUT + "< after {after:name}>", _DO),
            Form("invariant", "invariant< {name:name}> {invariant:text}", {"holds": "code"}),
            Form(
                "track",
                "track {track:name}" + _ABOUT + "< before {before:name}>< after {after:name}>" + _WHEN,
                {"is": "code"},
            ),
            Form(
                "strategy", "strategy< {name:name}>" + _ABOUT + "<, {optional:flag}>", {"strategy": "tactics"}
            ),
            Form("guess", "guess", {"guess": "steps"}),
            Form("test", "test {test:text}< covers {covers:texts}>< with {with:list}>", _DO),
        ],
        "clauses": [
            *(
                Form("hook", f"{word} {{{word}:name}}{_WHEN}", _DO)
                for word in ("before", "after", "instead of")
            ),
            Form("forbid", "forbid {forbid:name}" + _WHEN),
            Form("allow", "allow {allow:name}< despite {despite:name}>" + _WHEN),
            *_MODIFIERS,
            Form("whenever", "whenever {whenever}", _DO),
            Form("decide", "decide {decide:name} for {for}" + _WHEN, {"prefer": "line"}),
        ],
        "tactics": [
            Form("tactic", "choose {choose:name}" + _TACTIC, {"prefer": "line"}),
            Form("pass_tactic", "{pass:flag}< on {on:name}>" + _TACTIC),
            *_MODIFIERS,
        ],
        "moments": [
            Form("moment", "after {after:name}" + _WHEN + "<, by {by}>", {"endings": "endings"}),
            Form("any_moment", "whenever< {whenever}><, by {by}>", {"endings": "endings"}),
            Form("scoring", "each {each:name} scores {scores}"),
        ],
        "endings": [
            Form("draw", "<{figures}: >draw {draw:text}" + _WHEN),
            Form("loss", "<{figures}: >nobody wins {nobody wins:text}" + _WHEN),
            Form("win", "<{figures}: >{winner} wins< {grade:name}> {label:text}" + _WHEN),
        ],
    }
