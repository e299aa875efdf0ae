"""Stage: read the table, choose its columns, split its rows and encode them."""

from separatrix.pipeline.stage import running

with running("prepare") as params:
    # Imported once the params have passed, so that a mistake in them is reported at once.
    from separatrix.core import files
    from separatrix.pipeline.prepare import prepare

    dataset = prepare(params["data"], params["split"], params["seed"], params["precision"])
    dataset.save(files.PREPARED)
    print(
        f"prepare: {len(dataset.train.y):,} training rows, {dataset.facts['test_rows']:,} test rows, "
        f"{len(dataset.features):,} features, {len(dataset.classes)} classes"
    )
    for note in dataset.facts["notes"]:
        print(f"  {note}")
