"""Stage: write the report, its figures, the metrics and the plot data."""

from separatrix.pipeline.params import all_values
from separatrix.pipeline.stage import running

with running("report") as params:
    all_values(params)

    from separatrix.pipeline.report import report_and_save

    report_and_save(params)
