"""The `separatrix` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from separatrix.core.process import owning_process
from separatrix.pipeline.params import MODELS


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="separatrix",
        description="Can a line separate these classes, which classifier should I use, and where is its boundary?",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        if name != "init":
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
        "--label", metavar="COLUMN", help="the column of classes, by name or 0-based position"
    )
    init.add_argument("--test", type=Path, metavar="FILE", help="a separate table to score on")
    init.add_argument("--run", action="store_true", help="build the report straight away")
    command("run", "bring the report up to date: `dvc repro`, in this environment")
    predict = command("predict", "write predictions for new rows to standard output, as CSV")
    predict.add_argument("file", type=Path, metavar="FILE")
    predict.add_argument("--model", choices=MODELS, help="default: the recommended one")
    command("check", "rebuild in a temporary copy, and compare with the committed report")
    command("upgrade", "refresh a workspace's library and stages from this installation")
    return parser


def _predict(root: Path, file: Path, model: str | None) -> None:
    from separatrix.api.predictor import load

    # Held back until the last row is done, so that an error leaves no output to mistake for a result.
    with tempfile.SpooledTemporaryFile(2**24) as spool:
        for note in load(root).write_csv(file, spool, model):
            print(f"separatrix predict: {note}", file=sys.stderr)
        spool.seek(0)
        try:
            shutil.copyfileobj(spool, sys.stdout.buffer)
            sys.stdout.flush()
        except BrokenPipeError:
            os._exit(0)  # the reader, `head` for one, has all it wants


def main() -> int:
    arguments = _parser().parse_args()
    # Commands that start DVC let an interrupt unwind, so that they clean up after it.
    with owning_process(f"separatrix {arguments.command}", abrupt=arguments.command == "predict"):
        from separatrix.command import workspace

        if arguments.command == "init":
            return workspace.init(
                arguments.directory, arguments.data, arguments.label, arguments.test, arguments.run
            )
        root = workspace.find(arguments.workspace)
        if arguments.command == "predict":
            _predict(root, arguments.file, arguments.model)
        elif arguments.command == "upgrade":
            workspace.upgrade(root)
        elif arguments.command == "run":
            return workspace.run(root)
        else:
            from separatrix.command.check import check

            return check(root)
    return 0
