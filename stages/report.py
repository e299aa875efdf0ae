"""Stage: write the report, its figures, the metrics and the plot data."""

from pathlib import Path

from separatrix.pipeline.stage import running

with running("report") as params:
    from separatrix.render.report import write_report
    from separatrix.render.results import load_results
    from separatrix.render.verdict import verdict

    results = load_results(params)
    write_report(results, Path("reports"))
    for paragraph in verdict(results):
        print(paragraph.lead, paragraph.text)
    print("The report is in reports/report.html and reports/report.md.")
