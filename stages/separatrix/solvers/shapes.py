"""Array annotations in jaxtyping's notation, such as `Float[Array, "rows features"]`.

Each is plain `typing.Annotated`, which costs nothing to import. Within one call, axes with the same
name have the same length; tests/solvers/test_shapes.py holds the solvers to that. A lone axis has a
leading space, so that linters do not take it for the name of a type.
"""

from typing import Annotated as Float
from typing import Annotated as Int

__all__ = ["Float", "Int"]
