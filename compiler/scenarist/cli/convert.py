"""The `convert` and `schema` commands."""

from pathlib import Path
from typing import Annotated

from scenarist.cli import flags, output
from scenarist.cli.parameters import Argument, Option
from scenarist.support.outputs import Kind, Output
from scenarist.tools.forms.convert import converted
from scenarist.tools.forms.yaml_schema import schema_text


def convert(
    target: Annotated[str, Argument(help="A .scn or .yaml file, or a bundled name.")],
    file: Annotated[Path, Option("-o", "--output", help="The file to write: .scn or .yaml.")],
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:

    made = converted(target, file, force)
    made.write()
    main, *others = (file.parent / path.relative_to(next(iter(made.texts)).parent) for path in made.texts)
    if as_json:
        kept = made.kept and str(file.parent / made.kept.name)
        output.as_json({"file": str(main), "also": [str(path) for path in others], "kept": kept})
        return
    for path in (main, *others):
        output.say(f"Wrote {path}.")
    if made.kept:
        output.say(f"{made.kept.name} was there already, so the tests were not converted.")


def schema(
    file: Annotated[Path | None, Option("-o", "--output", help="The file to write.")] = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:

    if file is None:
        print(schema_text(), end="")
        return
    Output(file, Kind.SCHEMA, force).write(schema_text())
    output.wrote(file, as_json)
