"""`separatrix outliers`: the odd rows and the groups of a table that has no label."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
from ruamel.yaml import YAML, YAMLError

from separatrix.assess.outliers import Outliers, find_outliers
from separatrix.boundary.outlier_map import Groups, outlier_map
from separatrix.command.using import held_back_output, remark
from separatrix.core.errors import Ambiguous, InputError, quoted
from separatrix.core.files import write
from separatrix.encoding.settings import DataSettings
from separatrix.pipeline.prepare import reading_for
from separatrix.pipeline.unlabelled import Inputs, encode_unlabelled
from separatrix.reading import cells
from separatrix.reading.read import about, read_table
from separatrix.reading.table import Table
from separatrix.records.features import inputs_by_column
from separatrix.render import outliers as words
from separatrix.render import predictions as csv
from separatrix.render.reasons import reasons

DECIMALS = 6
ROWS_AT_A_TIME = 65_536
IMAGE_SUFFIXES = (".png", ".svg", ".pdf")
NEED_A_WORKSPACE = ("path", "label", "test", "text", "task")
SETTABLE = [f"data.{key}" for key in DataSettings.options() if key not in NEED_A_WORKSPACE]


def _data_settings(assignments: Sequence[str], drop: Sequence[str]) -> DataSettings:
    given: dict[str, Any] = {}
    for assignment in assignments:
        key, _, value = assignment.partition("=")
        if key not in SETTABLE:
            raise InputError(f"--set names {quoted(key)}; allowed: {', '.join(SETTABLE)}.")
        try:
            given[key.removeprefix("data.")] = YAML(typ="safe").load(value)
        except YAMLError:
            raise InputError(f"--set gives {key} {quoted(value)}, which is not YAML.") from None
    data = DataSettings.read(given)
    return DataSettings.read(given | {"drop": [*data.drop, *drop]})


def _read(arguments: Namespace) -> tuple[Table, dict[str, Any], Inputs]:
    """The table, its kept columns, and its inputs."""
    data = _data_settings(arguments.set, arguments.drop)
    reading = reading_for(data)
    if arguments.keep or arguments.explain:
        reading = reading._replace(as_written=True)
    try:
        with about(arguments.file):
            table = read_table(arguments.file, reading)
            return table, table.kept(arguments.keep), encode_unlabelled(table, data)
    except Ambiguous as error:
        raise InputError(f"{error} Here, do that with --set data.KEY=VALUE.") from None


def _reasons(table: Table, inputs: Inputs, found: Outliers) -> dict[str, Any]:
    """Empty for the rows that are not explained."""
    from separatrix.assess.oddness import oddness

    places = inputs_by_column(inputs.recipe.features)
    rows, values = oddness(inputs.x, found, list(places.values()))
    if len(rows) < table.rows:
        remark("outliers", [words.partly_explained(len(rows))])
    worded = reasons(values, {name: cells.text(table.columns[name]).take(rows) for name in places})
    position = np.full(table.rows, len(rows))
    position[rows] = np.arange(len(rows))
    return {header: pa.array([*texts, ""]).take(position) for header, texts in worded.items()}


def _write_csv(out: IO[bytes], kept: dict[str, Any], answers: dict[str, Any], rows: int) -> None:
    out.write(csv.header_line([*kept, *answers]))
    columns = [*kept.values(), *answers.values()]
    for start in range(0, rows, ROWS_AT_A_TIME):
        batch = slice(start, start + ROWS_AT_A_TIME)
        out.write(csv.lines([csv.cells(column[batch], DECIMALS) for column in columns]))


def _check_map_path(path: Path, table: Path) -> None:
    if path.exists() and table.exists() and path.samefile(table):
        raise InputError(f"--map names the table itself, {path}. Choose another name.")
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        raise InputError(f"--map is {quoted(path)}; it must end in {', '.join(IMAGE_SUFFIXES)}.")


def _draw_map(arguments: Namespace, inputs: Inputs, found: Outliers, groups: Groups | None) -> None:
    from separatrix.render.outlier_map import image

    drawn = outlier_map(inputs.recipe.features, inputs.x, found, groups)
    write(arguments.map, image(drawn, arguments.file.name, arguments.map.suffix[1:].lower()))


def outliers(arguments: Namespace) -> None:
    if arguments.map:
        _check_map_path(arguments.map, arguments.file)
    table, kept, inputs = _read(arguments)
    remark("outliers", words.on_reading(inputs.notes))
    found = find_outliers(inputs.x)
    answers: dict[str, Any] = {"outlier_score": found.scores, "outlier": found.flagged}
    groups = None
    if arguments.groups:
        from separatrix.assess.clusters import find_groups

        grouping = find_groups(inputs.x)
        groups = Groups(grouping.groups(inputs.x), grouping.groups)
        answers["group"] = groups.of_rows
    if arguments.explain:
        answers |= _reasons(table, inputs, found)
    if arguments.map:
        _draw_map(arguments, inputs, found, groups)
    remark("outliers", [words.summary(found.flagged, answers.get("group"))])
    with held_back_output() as out:
        _write_csv(out, kept, answers, table.rows)
