"""Writes the TextMate grammar, with the keywords of the Lark one: python editors/vscode/grammar.py"""

import json
from pathlib import Path

from scenarist.tools.editor.keywords import all_keywords, keywords_after

FILE = Path(__file__).with_name("scenarist.tmLanguage.json")
NAME = r"[[:alpha:]_]\w*"
CONSTANTS = ("yes/no", "yes", "no", "none", "pass")
# Keywords count only where they can stand: `side.gold` and `dice(b)` are names.
NOT_AS_A_NAME = r"\b(?![.\[(]| *[-+]?=)"
NOT_AS_A_SUBJECT = r"(?! +(?:wins?|chooses?|may|secretly|agrees?)\b)"


def any_of(phrases):
    return "|".join(phrase.replace(" ", " +") for phrase in sorted(phrases, key=lambda p: (-len(p), p)))


def match(scope, pattern):
    return {"name": f"{scope}.scenarist", "match": pattern}


def captures(pattern, *scopes):
    return {
        "match": pattern,
        "captures": {str(n): {"name": f"{s}.scenarist"} for n, s in enumerate(scopes, 1)},
    }


def grammar():
    opening = set(keywords_after(""))
    # These start a declaration, and are keywords inside one too.
    others = set(all_keywords()) - (opening - {"by", "when", "use"}) - set(CONSTANTS)
    start = rf"^\s*((?:replace +)?(?:{{}})){NOT_AS_A_NAME}{NOT_AS_A_SUBJECT}"
    code = {"include": "#code"}
    return {
        "name": "scenarist",
        "scopeName": "source.scenarist",
        "patterns": [
            {
                "begin": r"^(\s*)(drawing +of)\b",
                "beginCaptures": {"2": {"name": "storage.type.scenarist"}},
                "end": r"^(?=\s*[^\s|#])",
                "patterns": [match("markup.raw.drawing", r"\|.*\|"), {"include": "#comment"}],
            },
            {
                "begin": r"^\s*(?=\|)",
                "end": "$",
                "patterns": [
                    match("comment.line.number-sign", r"(?<=\|)\s+#.*[^|\s]\s*$"),
                    match("punctuation.separator.cell", r"\|"),
                    code,
                ],
            },
            {"include": "#comment"},
            captures(
                start.format("value|procedure|action|script|rule|spell") + rf" +({NAME})",
                "storage.type",
                "entity.name.function",
            ),
            captures(start.format(any_of(opening - {"replace", "when"})), "storage.type"),
            code,
        ],
        "repository": {
            "comment": match("comment.line.number-sign", "#.*"),
            "code": {
                "patterns": [
                    {
                        "name": "string.quoted.double.scenarist",
                        "begin": '"',
                        "end": '"|$',
                        "patterns": [
                            match("constant.character.escape", r"\{\{|\}\}"),
                            {
                                "name": "meta.embedded.line.scenarist",
                                "begin": r"\{",
                                "end": r'\}|(?=")|$',
                                "patterns": [code],
                            },
                        ],
                    },
                    match("constant.numeric", r"\b[0-9]*d?[0-9]+\b"),
                    match("variable.other.property", rf"(?<=[\w)\]]\.){NAME}"),
                    match("constant.language", rf"\b({any_of(CONSTANTS)})\b"),
                    match("keyword.control", rf"\b({any_of(others)}){NOT_AS_A_NAME}"),
                    match("entity.name.type", r"\b[[:upper:]]\w*"),
                    match("entity.name.function", rf"\b{NAME}(?=\()"),
                    match("keyword.operator", r"[-+*/=<>!]=?|\.\."),
                ]
            },
        },
    }


if __name__ == "__main__":
    FILE.write_text(json.dumps(grammar(), indent=2) + "\n", encoding="utf-8")
