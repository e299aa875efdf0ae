"""The `separatrix` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from separatrix.command.workspace import find
from separatrix.core.process import owning_process
from separatrix.models.catalogue import MODELS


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
    command("upgrade", "bring a workspace's library, stages and options up to this installation")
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


def _dispatch(arguments: argparse.Namespace) -> int:
    if arguments.command == "init":
        from separatrix.command.init import init

        return init(
            arguments.directory, arguments.data, arguments.label, arguments.test, arguments.run
        )
    root = find(arguments.workspace)
    if arguments.command == "run":
        from separatrix.command.run import run

        return run(root)
    if arguments.command == "check":
        from separatrix.command.check import check

        return check(root)
    if arguments.command == "upgrade":
        from separatrix.command.upgrade import upgrade

        upgrade(root)
    else:
        _predict(root, arguments.file, arguments.model)
    return 0


def main() -> int:
    arguments = _parser().parse_args()
    # Commands that start DVC let a signal unwind, so that they stop it and clean up after it.
    abrupt = arguments.command == "predict"
    if not abrupt:
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with owning_process(f"separatrix {arguments.command}", abrupt):
        return _dispatch(arguments)
