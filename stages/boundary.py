"""Stage: judge the three models, and map where each draws its boundary."""

from separatrix.pipeline.stage import running

with running("boundary") as params:
    from separatrix.assess.findings import find
    from separatrix.assess.one_class import fit_familiarity
    from separatrix.boundary.maps import draw_up
    from separatrix.core import files
    from separatrix.core.progress import progress
    from separatrix.models.store import load_trained
    from separatrix.pipeline.params import MODELS
    from separatrix.records.dataset import load_dataset

    dataset, seed = load_dataset(files.PREPARED), params["seed"]
    encoding = dataset.facts["encoding"]
    trained = {name: load_trained(files.model_path(name), encoding) for name in MODELS}
    with progress("scoring"):
        findings, proof, predicted = find(dataset, trained, params["verdict"]["margin"], seed)
        familiarity = fit_familiarity(dataset.train.x, dataset.features, seed)
    with progress("mapping"):
        lead, settings = findings["lead"], params["boundary"]
        maps, arrays = draw_up(dataset, trained, predicted, lead, familiarity, settings, seed)
    familiarity.save(files.FAMILIARITY)
    files.save(files.MAPS, maps, arrays)
    files.save(files.FINDINGS, findings | {"encoding": encoding}, proof)
