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
      - stages/separatrix/core/errors.py
      - stages/separatrix/core/files.py
      - stages/separatrix/core/process.py
      - stages/separatrix/core/threads.py
      - stages/separatrix/encoding/columns.py
      - stages/separatrix/encoding/encode.py
      - stages/separatrix/encoding/labels.py
      - stages/separatrix/encoding/notes.py
      - stages/separatrix/encoding/split.py
      - stages/separatrix/pipeline/params.py
      - stages/separatrix/pipeline/prepare.py
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/reading/cells.py
      - stages/separatrix/reading/delimited.py
      - stages/separatrix/reading/formats.py
      - stages/separatrix/reading/layout.py
      - stages/separatrix/reading/limits.py
      - stages/separatrix/reading/read.py
      - stages/separatrix/reading/source.py
      - stages/separatrix/reading/spellings.py
      - stages/separatrix/reading/text_file.py
      - stages/separatrix/records/dataset.py
      - stages/separatrix/records/features.py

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
      - stages/separatrix/assess/scores.py
      - stages/separatrix/core/errors.py
      - stages/separatrix/core/files.py
      - stages/separatrix/core/process.py
      - stages/separatrix/core/progress.py
      - stages/separatrix/core/threads.py
      - stages/separatrix/encoding/split.py
      - stages/separatrix/models/compiled_scores.py
      - stages/separatrix/models/family.py
      - stages/separatrix/models/model.py
      - stages/separatrix/models/perceptron.py
      - stages/separatrix/models/store.py
      - stages/separatrix/pipeline/params.py
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/records/dataset.py
      - stages/separatrix/records/features.py
      - stages/separatrix/search/cluster.py
      - stages/separatrix/search/race.py
      - stages/separatrix/search/training.py
      - stages/separatrix/search/trials.py
      - stages/separatrix/solvers/kernel/kernels.py
      - stages/separatrix/solvers/linear/logistic.py
      - stages/separatrix/solvers/network/layers.py
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/textbook/descent.py
      - stages/separatrix/tasks/calibration.py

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
      - stages/separatrix/assess/scores.py
      - stages/separatrix/core/errors.py
      - stages/separatrix/core/files.py
      - stages/separatrix/core/process.py
      - stages/separatrix/core/progress.py
      - stages/separatrix/core/threads.py
      - stages/separatrix/encoding/split.py
      - stages/separatrix/models/compiled_scores.py
      - stages/separatrix/models/family.py
      - stages/separatrix/models/mlp.py
      - stages/separatrix/models/model.py
      - stages/separatrix/models/store.py
      - stages/separatrix/pipeline/params.py
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/records/dataset.py
      - stages/separatrix/records/features.py
      - stages/separatrix/search/cluster.py
      - stages/separatrix/search/race.py
      - stages/separatrix/search/training.py
      - stages/separatrix/search/trials.py
      - stages/separatrix/solvers/kernel/kernels.py
      - stages/separatrix/solvers/network/adam.py
      - stages/separatrix/solvers/network/layers.py
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/textbook/descent.py
      - stages/separatrix/tasks/calibration.py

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
      - stages/separatrix/assess/scores.py
      - stages/separatrix/core/errors.py
      - stages/separatrix/core/files.py
      - stages/separatrix/core/process.py
      - stages/separatrix/core/progress.py
      - stages/separatrix/core/threads.py
      - stages/separatrix/encoding/split.py
      - stages/separatrix/models/compiled_scores.py
      - stages/separatrix/models/duels.py
      - stages/separatrix/models/family.py
      - stages/separatrix/models/kernel_svm.py
      - stages/separatrix/models/model.py
      - stages/separatrix/models/store.py
      - stages/separatrix/models/svm.py
      - stages/separatrix/pipeline/params.py
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/records/dataset.py
      - stages/separatrix/records/features.py
      - stages/separatrix/search/cluster.py
      - stages/separatrix/search/race.py
      - stages/separatrix/search/training.py
      - stages/separatrix/search/trials.py
      - stages/separatrix/solvers/kernel/dual.py
      - stages/separatrix/solvers/kernel/expansion.py
      - stages/separatrix/solvers/kernel/kernels.py
      - stages/separatrix/solvers/kernel/low_rank.py
      - stages/separatrix/solvers/kernel/small_duals.py
      - stages/separatrix/solvers/kernel/smo.py
      - stages/separatrix/solvers/linear/interior.py
      - stages/separatrix/solvers/network/layers.py
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/textbook/hinge.py
      - stages/separatrix/tasks/calibration.py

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
      - stages/separatrix/assess/comparison.py
      - stages/separatrix/assess/familiarity.py
      - stages/separatrix/assess/findings.py
      - stages/separatrix/assess/importance.py
      - stages/separatrix/assess/one_class.py
      - stages/separatrix/assess/scores.py
      - stages/separatrix/assess/separability.py
      - stages/separatrix/assess/verdict.py
      - stages/separatrix/boundary/choice.py
      - stages/separatrix/boundary/grid.py
      - stages/separatrix/boundary/learned.py
      - stages/separatrix/boundary/maps.py
      - stages/separatrix/boundary/surfaces.py
      - stages/separatrix/core/errors.py
      - stages/separatrix/core/files.py
      - stages/separatrix/core/process.py
      - stages/separatrix/core/progress.py
      - stages/separatrix/core/threads.py
      - stages/separatrix/encoding/split.py
      - stages/separatrix/models/compiled_scores.py
      - stages/separatrix/models/model.py
      - stages/separatrix/models/store.py
      - stages/separatrix/pipeline/params.py
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/records/dataset.py
      - stages/separatrix/records/features.py
      - stages/separatrix/solvers/kernel/dual.py
      - stages/separatrix/solvers/kernel/expansion.py
      - stages/separatrix/solvers/kernel/kernels.py
      - stages/separatrix/solvers/kernel/small_duals.py
      - stages/separatrix/solvers/kernel/smo.py
      - stages/separatrix/solvers/network/layers.py
      - stages/separatrix/solvers/runtime.py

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
      - stages/separatrix/core/errors.py
      - stages/separatrix/core/files.py
      - stages/separatrix/core/process.py
      - stages/separatrix/pipeline/params.py
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/records/features.py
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
