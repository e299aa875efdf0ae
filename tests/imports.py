"""The source files that a stage uses. Run this file to write them into `dvc.yaml`."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
STAGES = ROOT / "stages"
TEMPLATES = {"page.py": "page.html"}


def sources(stage):
    """Every file of the library that the stage's script can come to import, at any depth."""
    found, waiting = set(), [STAGES / f"{stage}.py"]
    while waiting:
        path = waiting.pop()
        if path in found or not path.is_file() or not path.stat().st_size:
            continue
        found.add(path)
        if path.name in TEMPLATES:
            found.add(path.with_name(TEMPLATES[path.name]))
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    parts = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                    for depth in range(1, len(parts) + 1) if parts[0] == "separatrix" else ():
                        module = STAGES.joinpath(*parts[:depth])
                        waiting += [module.with_suffix(".py"), module / "__init__.py"]
    return sorted(path.relative_to(ROOT).as_posix() for path in found)


if __name__ == "__main__":
    pipeline = ROOT / "dvc.yaml"
    pipeline.write_text(
        re.sub(
            r"      - stages/(\w+)\.py\n(      - stages/separatrix/.*\n)*",
            lambda match: "".join(
                f"      - {path}\n"
                for path in sorted(sources(match[1]), key=lambda p: "separatrix/" in p)
            ),
            pipeline.read_text(),
        )
    )
