"""Stage: read the table, choose its columns, split its rows and encode them."""

from separatrix.core.settings import Common
from separatrix.encoding.settings import DataSettings, SplitSettings
from separatrix.pipeline.stage import running

with running("prepare") as params:
    settings = params.read(DataSettings), params.read(SplitSettings), params.read(Common)

    # Imported once the params have passed, so that a mistake in them is reported at once.
    from separatrix.pipeline.prepare import prepare
    from separatrix.records import store
    from separatrix.render.notes import sentence

    dataset = prepare(*settings)
    store.save(store.PREPARED, dataset)
    facts = dataset.facts
    predicted = f"{len(dataset.classes)} classes" if dataset.classes else "a number to predict"
    print(
        f"prepare: {facts.train_rows:,} training rows, {facts.test_rows:,} test rows, "
        f"{len(dataset.features):,} features, {predicted}"
    )
    for note in facts.notes:
        print(f"  {sentence(note)}")
