# Each stage lists exactly the source files that it imports, so an edit reruns only what it affects.
stages:
  prepare:
    desc: Read the table, choose its columns, split its rows and encode them
    cmd: python stages/prepare.py
    params: [seed, precision, data, split]
    outs:
      - data/prepared/table.npz
    deps:
      - ${data.path}
      - ${data.test}
      - stages/prepare.py
      - stages/separatrix/__init__.py
      - stages/separatrix/errors.py
      - stages/separatrix/files.py
      - stages/separatrix/process.py
      - stages/separatrix/settings.py
      - stages/separatrix/stage.py
      - stages/separatrix/tables/cells.py
      - stages/separatrix/tables/columns.py
      - stages/separatrix/tables/dataset.py
      - stages/separatrix/tables/delimited.py
      - stages/separatrix/tables/encode.py
      - stages/separatrix/tables/features.py
      - stages/separatrix/tables/formats.py
      - stages/separatrix/tables/labels.py
      - stages/separatrix/tables/layout.py
      - stages/separatrix/tables/limits.py
      - stages/separatrix/tables/notes.py
      - stages/separatrix/tables/prepare.py
      - stages/separatrix/tables/read.py
      - stages/separatrix/tables/source.py
      - stages/separatrix/tables/spellings.py
      - stages/separatrix/tables/split.py
      - stages/separatrix/tables/text_file.py
      - stages/separatrix/threads.py

  train_perceptron:
    desc: Search and fit the perceptron
    cmd: python stages/train_perceptron.py
    params: [seed, precision, search, perceptron]
    outs:
      - data/models/perceptron.npz
    deps:
      - data/prepared/table.npz
      - stages/train_perceptron.py
      - stages/separatrix/__init__.py
      - stages/separatrix/errors.py
      - stages/separatrix/evaluation/calibration.py
      - stages/separatrix/evaluation/cluster.py
      - stages/separatrix/evaluation/scores.py
      - stages/separatrix/evaluation/search.py
      - stages/separatrix/evaluation/training.py
      - stages/separatrix/evaluation/trials.py
      - stages/separatrix/files.py
      - stages/separatrix/models/compiled_scores.py
      - stages/separatrix/models/family.py
      - stages/separatrix/models/model.py
      - stages/separatrix/models/perceptron.py
      - stages/separatrix/models/store.py
      - stages/separatrix/process.py
      - stages/separatrix/progress.py
      - stages/separatrix/settings.py
      - stages/separatrix/solvers/kernels.py
      - stages/separatrix/solvers/layers.py
      - stages/separatrix/solvers/logistic.py
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/textbook_descent.py
      - stages/separatrix/stage.py
      - stages/separatrix/tables/dataset.py
      - stages/separatrix/tables/features.py
      - stages/separatrix/tables/split.py
      - stages/separatrix/threads.py

  train_mlp:
    desc: Search and fit the neural network
    cmd: python stages/train_mlp.py
    params: [seed, precision, search, mlp]
    outs:
      - data/models/mlp.npz
    deps:
      - data/prepared/table.npz
      - stages/train_mlp.py
      - stages/separatrix/__init__.py
      - stages/separatrix/errors.py
      - stages/separatrix/evaluation/calibration.py
      - stages/separatrix/evaluation/cluster.py
      - stages/separatrix/evaluation/scores.py
      - stages/separatrix/evaluation/search.py
      - stages/separatrix/evaluation/training.py
      - stages/separatrix/evaluation/trials.py
      - stages/separatrix/files.py
      - stages/separatrix/models/compiled_scores.py
      - stages/separatrix/models/family.py
      - stages/separatrix/models/mlp.py
      - stages/separatrix/models/model.py
      - stages/separatrix/models/store.py
      - stages/separatrix/process.py
      - stages/separatrix/progress.py
      - stages/separatrix/settings.py
      - stages/separatrix/solvers/kernels.py
      - stages/separatrix/solvers/layers.py
      - stages/separatrix/solvers/network.py
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/textbook_descent.py
      - stages/separatrix/stage.py
      - stages/separatrix/tables/dataset.py
      - stages/separatrix/tables/features.py
      - stages/separatrix/tables/split.py
      - stages/separatrix/threads.py

  train_svm:
    desc: Search and fit the support vector machine
    cmd: python stages/train_svm.py
    params: [seed, precision, search, svm]
    outs:
      - data/models/svm.npz
    deps:
      - data/prepared/table.npz
      - stages/train_svm.py
      - stages/separatrix/__init__.py
      - stages/separatrix/errors.py
      - stages/separatrix/evaluation/calibration.py
      - stages/separatrix/evaluation/cluster.py
      - stages/separatrix/evaluation/scores.py
      - stages/separatrix/evaluation/search.py
      - stages/separatrix/evaluation/training.py
      - stages/separatrix/evaluation/trials.py
      - stages/separatrix/files.py
      - stages/separatrix/models/compiled_scores.py
      - stages/separatrix/models/duels.py
      - stages/separatrix/models/family.py
      - stages/separatrix/models/kernel_svm.py
      - stages/separatrix/models/model.py
      - stages/separatrix/models/store.py
      - stages/separatrix/models/svm.py
      - stages/separatrix/process.py
      - stages/separatrix/progress.py
      - stages/separatrix/settings.py
      - stages/separatrix/solvers/dual.py
      - stages/separatrix/solvers/expansion.py
      - stages/separatrix/solvers/interior.py
      - stages/separatrix/solvers/kernels.py
      - stages/separatrix/solvers/layers.py
      - stages/separatrix/solvers/low_rank.py
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/small_duals.py
      - stages/separatrix/solvers/smo.py
      - stages/separatrix/solvers/textbook_hinge.py
      - stages/separatrix/stage.py
      - stages/separatrix/tables/dataset.py
      - stages/separatrix/tables/features.py
      - stages/separatrix/tables/split.py
      - stages/separatrix/threads.py

  boundary:
    desc: Judge the models and map their boundaries
    cmd: python stages/boundary.py
    params: [seed, verdict, boundary]
    outs:
      - data/boundary/findings.npz
      - data/boundary/maps.npz
      - data/boundary/familiarity.npz
    deps:
      - data/prepared/table.npz
      - data/models/perceptron.npz
      - data/models/mlp.npz
      - data/models/svm.npz
      - stages/boundary.py
      - stages/separatrix/__init__.py
      - stages/separatrix/boundary/choice.py
      - stages/separatrix/boundary/grid.py
      - stages/separatrix/boundary/learned.py
      - stages/separatrix/boundary/maps.py
      - stages/separatrix/boundary/surfaces.py
      - stages/separatrix/errors.py
      - stages/separatrix/evaluation/comparison.py
      - stages/separatrix/evaluation/familiarity.py
      - stages/separatrix/evaluation/findings.py
      - stages/separatrix/evaluation/importance.py
      - stages/separatrix/evaluation/one_class.py
      - stages/separatrix/evaluation/scores.py
      - stages/separatrix/evaluation/separability.py
      - stages/separatrix/evaluation/verdict.py
      - stages/separatrix/files.py
      - stages/separatrix/models/compiled_scores.py
      - stages/separatrix/models/model.py
      - stages/separatrix/models/store.py
      - stages/separatrix/process.py
      - stages/separatrix/progress.py
      - stages/separatrix/settings.py
      - stages/separatrix/solvers/dual.py
      - stages/separatrix/solvers/expansion.py
      - stages/separatrix/solvers/kernels.py
      - stages/separatrix/solvers/layers.py
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/small_duals.py
      - stages/separatrix/solvers/smo.py
      - stages/separatrix/stage.py
      - stages/separatrix/tables/dataset.py
      - stages/separatrix/tables/features.py
      - stages/separatrix/tables/split.py
      - stages/separatrix/threads.py

  report:
    desc: Write the report, the metrics and the plot data
    cmd: python stages/report.py
    params: [seed, precision, data, split, search, perceptron, mlp, svm, verdict, boundary, report]
    # Kept in git and not in the cache, so that diffs work in a fresh clone.
    outs:
      - reports/report.md: {cache: false}
      - reports/report.html: {cache: false}
    metrics:
      - reports/metrics.json: {cache: false}
    plots:
      - reports/figures: {cache: false}
      - reports/plots/curve_perceptron.json:
          {cache: false, x: step, y: loss, title: "perceptron: training loss"}
      - reports/plots/curve_mlp.json:
          {cache: false, x: step, y: loss, title: "mlp: training loss"}
      - reports/plots/confusion_perceptron.json:
          {cache: false, x: predicted, y: actual, title: "perceptron: confusion", template: stages/confusion.vega.json}
      - reports/plots/confusion_mlp.json:
          {cache: false, x: predicted, y: actual, title: "mlp: confusion", template: stages/confusion.vega.json}
      - reports/plots/confusion_svm.json:
          {cache: false, x: predicted, y: actual, title: "svm: confusion", template: stages/confusion.vega.json}
    deps:
      - data/prepared/table.npz
      - data/models/perceptron.npz
      - data/models/mlp.npz
      - data/models/svm.npz
      - data/boundary/findings.npz
      - data/boundary/maps.npz
      - stages/report.py
      - stages/separatrix/__init__.py
      - stages/separatrix/errors.py
      - stages/separatrix/files.py
      - stages/separatrix/process.py
      - stages/separatrix/render/charts.py
      - stages/separatrix/render/document.py
      - stages/separatrix/render/exports.py
      - stages/separatrix/render/map_figures.py
      - stages/separatrix/render/maps.py
      - stages/separatrix/render/page.html
      - stages/separatrix/render/page.py
      - stages/separatrix/render/report.py
      - stages/separatrix/render/results.py
      - stages/separatrix/render/sections.py
      - stages/separatrix/render/style.py
      - stages/separatrix/render/verdict.py
      - stages/separatrix/settings.py
      - stages/separatrix/stage.py
      - stages/separatrix/tables/features.py
