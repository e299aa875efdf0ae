"""The `separatrix` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import signal
import sys
from pathlib import Path

from separatrix.command.workspace import find
from separatrix.core.process import owning_process
from separatrix.models.catalogue import MODELS

USING_MODELS = ("predict", "evaluate", "export")


def _add_row_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="copy a column through as written",
    )
    sub.add_argument("--explain", action="store_true", help="add each row's three main reasons")


def _add_outliers_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("file", type=Path, metavar="FILE")
    _add_row_options(sub)
    sub.add_argument("--groups", action="store_true", help="add each row's group, or -1 for none")
    sub.add_argument("--map", type=Path, metavar="IMAGE", help="draw a map, as .png, .svg or .pdf")
    sub.add_argument(
        "--drop", action="append", default=[], metavar="COLUMN", help="do not judge by this column"
    )
    sub.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="data.KEY=VALUE",
        help="how to read the table, as in params.yaml",
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="separatrix",
        description="Can a straight line do the job, which model should I use, and where is its boundary?",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        if name not in ("init", "outliers"):
            sub.add_argument(
                "--workspace",
                type=Path,
                metavar="DIR",
                help="default: the one around, or just below, this folder",
            )
        return sub

    init = command("init", "make a git and DVC workspace for a table")
    init.add_argument("directory", type=Path, metavar="DIR", help="a new or empty folder")
    init.add_argument("--data", type=Path, required=True, metavar="FILE", help="the labelled table")
    init.add_argument(
        "--label", metavar="COLUMN", help="the column to predict, by name or 0-based position"
    )
    init.add_argument("--test", type=Path, metavar="FILE", help="a separate table to score on")
    init.add_argument("--run", action="store_true", help="build the report straight away")
    command("run", "bring the report up to date: `dvc repro`, in this environment")
    predict = command("predict", "write predictions for new rows to standard output, as CSV")
    predict.add_argument("file", type=Path, metavar="FILE")
    predict.add_argument(
        "--model", help=f"{', '.join(MODELS)} or an exported file; default: the recommended one"
    )
    _add_row_options(predict)
    evaluate = command(
        "evaluate", "score the models on new rows, and name the columns that drifted"
    )
    evaluate.add_argument("--json", action="store_true", help="print one JSON object")
    export = command("export", "write a model as one file, which predicts without the workspace")
    for sub in evaluate, export:
        sub.add_argument("file", type=Path, metavar="FILE")
        sub.add_argument("--model", choices=MODELS, help="default: the recommended one")
    _add_outliers_options(
        command("outliers", "score how odd each row of a table is; needs no label or workspace")
    )
    command("check", "rebuild in a temporary copy, and compare with the committed report")
    command("upgrade", "bring a workspace's library, stages and options up to this installation")
    return parser


def _use_models(arguments: argparse.Namespace) -> None:
    from separatrix.command import using

    shared = arguments.workspace, arguments.file, arguments.model
    if arguments.command == "predict":
        using.predict(*shared, arguments.keep, arguments.explain)
    elif arguments.command == "evaluate":
        using.evaluate(*shared, arguments.json)
    else:
        using.export(*shared)


def _dispatch(arguments: argparse.Namespace) -> int:
    if arguments.command == "init":
        from separatrix.command.init import init

        return init(
            arguments.directory, arguments.data, arguments.label, arguments.test, arguments.run
        )
    if arguments.command in USING_MODELS:
        _use_models(arguments)
        return 0
    if arguments.command == "outliers":
        from separatrix.command.outliers import outliers

        outliers(arguments)
        return 0
    root = find(arguments.workspace)
    if arguments.command == "run":
        from separatrix.command.run import run

        return run(root)
    if arguments.command == "check":
        from separatrix.command.check import check

        return check(root)
    from separatrix.command.upgrade import upgrade

    upgrade(root)
    return 0


def main() -> int:
    arguments = _parser().parse_args()
    # Commands that start DVC let a signal unwind, so that they stop it and clean up after it.
    abrupt = arguments.command in (*USING_MODELS, "outliers")
    if not abrupt:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with owning_process(f"separatrix {arguments.command}", abrupt):
        return _dispatch(arguments)
