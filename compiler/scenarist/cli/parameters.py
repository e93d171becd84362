"""Makes a command of a function whose parameters are `Annotated` with an `Option` or an `Argument`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import click


class Option:
    def __init__(
        self, *flags: str, help: str = "", metavar: str | None = None, within: tuple[int, int] | None = None
    ) -> None:
        """With no flags, it is called as its parameter is. With no help, it is hidden."""
        self.flags, self.help, self.metavar, self.within = flags, help, metavar, within


class Argument(Option):
    pass


class _Figure(click.IntRange):
    name = "whole number"


def command(name: str, function: Callable[..., None]) -> click.Command:
    hints = get_type_hints(function, include_extras=True)
    parameters = [
        _parameter(one, *get_args(hints[one.name])) for one in inspect.signature(function).parameters.values()
    ]
    lists = {one.name for one in parameters if one.multiple or one.nargs == -1}

    def run(**given: Any) -> None:
        function(**{key: list(value) if key in lists else value for key, value in given.items()})

    return click.Command(name, callback=run, params=parameters, help=inspect.getdoc(function))


def _parameter(declared: inspect.Parameter, kind: Any, mark: Option) -> click.Parameter:
    kind = get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind
    is_list, is_required = get_origin(kind) is list, declared.default is declared.empty
    kind = get_args(kind)[0] if is_list else kind
    settings: dict[str, Any] = {"help": mark.help, "metavar": mark.metavar, "required": is_required}
    settings |= {} if is_required or is_list else {"default": declared.default}
    if mark.within:
        settings |= {"type": _Figure(*mark.within), "metavar": "N"}
    elif get_origin(kind) is Literal:
        settings["type"] = click.Choice(get_args(kind))
    elif kind is Path:
        settings |= {"type": click.Path(path_type=Path, readable=False), "metavar": mark.metavar}
    if isinstance(mark, Argument):
        return click.Argument([declared.name], nargs=-1 if is_list else 1, **settings)
    flags = mark.flags or [f"--{declared.name.replace('_', '-')}"]
    settings |= {"is_flag": True} if kind is bool else {"multiple": is_list, "show_default": True}
    return click.Option([*flags, declared.name], hidden=not mark.help, **settings)
