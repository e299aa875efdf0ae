"""The report stage: gather the earlier stages' records, and write `reports/`."""

from collections.abc import Mapping
from pathlib import Path

from separatrix.core import files
from separatrix.core.settings import Params
from separatrix.encoding.settings import NO_TEST_FILE
from separatrix.models.catalogue import MODELS
from separatrix.pipeline.params import OPTIONS, all_values
from separatrix.records import store
from separatrix.records.dataset import Described, TableFacts
from separatrix.records.findings import Assessment
from separatrix.records.maps import Maps
from separatrix.records.summary import Setting
from separatrix.records.training import History
from separatrix.render.report import Report, render_report
from separatrix.render.results import Results
from separatrix.render.settings import ReportSettings
from separatrix.render.verdict import verdict

FOLDER = Path("reports")


def _settings(params: Params, table: TableFacts) -> dict[str, Setting]:
    settings = {
        key: Setting(value, changed=value != OPTIONS[key].default)
        for key, value in all_values(params).items()
    }
    # Files go by name and hash: a folder would differ from one machine to the next.
    test = table.test_file.name if table.test_file else NO_TEST_FILE
    return settings | {
        "data.path": Setting(table.file.name, False),
        "data.test": Setting(test, False),
    }


def make_report(
    table: Described,
    histories: Mapping[str, History],
    assessment: Assessment,
    maps: Maps,
    params: Params,
) -> Report:
    findings, proof = assessment.findings, assessment.proof
    results = Results(table, histories, findings, proof, maps, params.read(ReportSettings))
    return render_report(results, _settings(params, table.facts))


def report_and_save(params: Params) -> None:
    report = make_report(
        store.load(store.PREPARED, Described),
        {name: store.load(store.model_path(name), History) for name in MODELS},
        store.load(store.FINDINGS, Assessment),
        store.load(store.MAPS, Maps),
        params,
    )
    for name, content in report.files.items():
        files.write(FOLDER / name, content)
    for paragraph in verdict(report.summary):
        print(paragraph.lead, paragraph.text)
    print("The report is in reports/report.html and reports/report.md.")
