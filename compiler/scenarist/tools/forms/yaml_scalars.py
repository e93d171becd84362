"""Writes a value with as little quoting as any reader of YAML 1.1 or 1.2 allows."""

import re

from scenarist.front.syntax.traced import Traced, join

_UNSAFE = re.compile(r"""^(?:[\s\]\[{}#&*!|>'"%@`,?:=<~\u2010-\u201f]|-(?!\w))|:(?:\s|$)|\s#|\s$|^$""")
_UNSAFE_IN_FLOW = re.compile(r"[][{},?:]")
# What YAML would take for something other than a string, and would not give back as it was written.
_TYPED = re.compile(r"(?i)null|true|false|on|off|0\d+|\d[\d_]*_\d*|\d{4}-\d\d-\d\d")
_TYPED_TEXT = re.compile(r"(?i)yes|no|y|n|[-+.\d][\w.:+-]*")
_SIMPLE_LIST = re.compile(r"\[(\w+(, \w+)*)?\]")
_APOSTROPHE = re.compile("'")


def scalar(value: Traced, is_text: bool = False, in_flow: bool = False) -> Traced:
    text = value.text
    if (
        not is_text
        and _SIMPLE_LIST.fullmatch(text)
        and not any(map(_TYPED.fullmatch, re.findall(r"\w+", text)))
    ):
        return value
    if not text.isprintable():
        return Traced.at(_escaped(text), value.start)
    is_typed = _TYPED.fullmatch(text) or (is_text and _TYPED_TEXT.fullmatch(text))
    if not (is_typed or _UNSAFE.search(text) or (in_flow and _UNSAFE_IN_FLOW.search(text))):
        return value
    if is_text and "\\" not in text:
        return join(['"', value, '"'])
    return join(["'", value.sub(_APOSTROPHE, lambda _: "''"), "'"])


def flow(value: Traced, is_text: bool = False) -> Traced:
    """For a place between brackets or braces."""
    return scalar(value, is_text, in_flow=True)


def _escaped(text: str) -> str:
    signs = (sign if sign.isprintable() and sign not in '"\\' else _escape(ord(sign)) for sign in text)
    return f'"{"".join(signs)}"'


def _escape(code: int) -> str:
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
