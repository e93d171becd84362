"""Makes a command of a function whose parameters are `Annotated` with an `Option`, `Argument` or `Group`."""

import inspect
from collections.abc import Callable, Sequence
from operator import itemgetter
from pathlib import Path
from types import UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import click

_Reader = Callable[[dict[str, object]], object]


class Option:
    def __init__(
        self, *flags: str, help: str = "", metavar: str | None = None, within: tuple[int, int] | None = None
    ) -> None:
        """With no flags, it is called as its parameter is. With no help, it is hidden."""
        self.flags, self.help, self.metavar, self.within = flags, help, metavar, within


class Argument(Option):
    pass


class Group(NamedTuple):
    """A parameter that is made from several: those of this function."""

    make: Callable[..., object]


class _Figure(click.IntRange):
    name = "whole number"


def command(name: str, function: Callable[..., None], purpose: str) -> click.Command:
    parameters: list[click.Parameter] = []
    call = _caller(function, parameters)
    return click.Command(name, callback=lambda **given: call(given), params=parameters, help=purpose)


def _caller(function: Callable[..., object], found: list[click.Parameter]) -> _Reader:
    """Adds the function's parameters to those found."""
    hints, readers = get_type_hints(function, include_extras=True), dict[str, _Reader]()
    for name, declared in inspect.signature(function).parameters.items():
        kind, mark = get_args(hints[name])
        if isinstance(mark, Group):
            readers[name] = _caller(mark.make, found)
        else:
            found.append(_parameter(declared, kind, mark))
            readers[name] = itemgetter(name)
    return lambda given: function(**{name: read(given) for name, read in readers.items()})


def _parameter(declared: inspect.Parameter, kind: Any, mark: Option) -> click.Parameter:
    kind = get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind
    is_list, is_required = get_origin(kind) is Sequence, declared.default is declared.empty
    kind = get_args(kind)[0] if is_list else kind
    settings: dict[str, Any] = {"help": mark.help, "metavar": mark.metavar, "required": is_required}
    settings |= {} if is_required or is_list else {"default": declared.default}
    if mark.within:
        settings |= {"type": _Figure(*mark.within), "metavar": "N"}
    elif get_origin(kind) is Literal:
        settings["type"] = click.Choice(get_args(kind))
    elif kind is Path:
        settings["type"] = click.Path(path_type=Path, readable=False)
    if isinstance(mark, Argument):
        return click.Argument([declared.name], nargs=-1 if is_list else 1, **settings)
    flags = mark.flags or [f"--{declared.name.replace('_', '-')}"]
    settings |= {"is_flag": True} if kind is bool else {"multiple": is_list, "show_default": True}
    return click.Option([*flags, declared.name], hidden=not mark.help, **settings)
