"""The `report` section of `params.yaml`."""

from typing import Annotated

from separatrix.core.rules import FLAG, NULL, TEXT, whole
from separatrix.core.settings import About, Section


class ReportSettings(Section, frozen=True):
    KEY = "report"

    title: Annotated[str | None, About(TEXT | NULL, "null names the table and its label")] = None
    max_points: Annotated[
        int, About(whole(10, 3000), "rows drawn on a map; larger tables are sampled")
    ] = 1000
    row_values: Annotated[
        bool, About(FLAG, "put the drawn rows' values in the page, and so in git")
    ] = False
