# A stage's deps cover all that it imports, so that an edit reruns what it affects, and little else.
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
      - stages/separatrix/core
      - stages/separatrix/records
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/pipeline/prepare.py
      - stages/separatrix/encoding
      - stages/separatrix/reading
      - stages/separatrix/render/notes.py

  train_perceptron:
    desc: Search and fit the perceptron
    cmd: python stages/train_perceptron.py
    params: [seed, precision, search, perceptron]
    outs:
      - data/models/perceptron.npz
    deps:
      - data/prepared/table.npz
      - stages/train_perceptron.py
      - stages/separatrix/core
      - stages/separatrix/records
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/pipeline/train.py
      - stages/separatrix/pipeline/goals.py
      - stages/separatrix/search
      - stages/separatrix/tasks
      - stages/separatrix/models/common
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/shapes.py
      - stages/separatrix/solvers/products.py
      - stages/separatrix/solvers/textbook
      - stages/separatrix/models/perceptron
      - stages/separatrix/solvers/linear

  train_mlp:
    desc: Search and fit the neural network
    cmd: python stages/train_mlp.py
    params: [seed, precision, search, mlp]
    outs:
      - data/models/mlp.npz
    deps:
      - data/prepared/table.npz
      - stages/train_mlp.py
      - stages/separatrix/core
      - stages/separatrix/records
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/pipeline/train.py
      - stages/separatrix/pipeline/goals.py
      - stages/separatrix/search
      - stages/separatrix/tasks
      - stages/separatrix/models/common
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/shapes.py
      - stages/separatrix/solvers/textbook
      - stages/separatrix/models/mlp
      - stages/separatrix/solvers/network

  train_svm:
    desc: Search and fit the support vector machine
    cmd: python stages/train_svm.py
    params: [seed, precision, search, svm]
    outs:
      - data/models/svm.npz
    deps:
      - data/prepared/table.npz
      - stages/train_svm.py
      - stages/separatrix/core
      - stages/separatrix/records
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/pipeline/train.py
      - stages/separatrix/pipeline/goals.py
      - stages/separatrix/search
      - stages/separatrix/tasks
      - stages/separatrix/models/common
      - stages/separatrix/solvers/runtime.py
      - stages/separatrix/solvers/shapes.py
      - stages/separatrix/solvers/products.py
      - stages/separatrix/solvers/one_kernel.py
      - stages/separatrix/solvers/textbook
      - stages/separatrix/models/svm
      - stages/separatrix/solvers/kernel
      - stages/separatrix/solvers/linear

  reference:
    desc: Score boosted trees on the same folds, as a yardstick
    cmd: python stages/reference.py
    params: [seed, search, reference]
    outs:
      - data/models/reference.npz
    deps:
      - data/prepared/table.npz
      - stages/reference.py
      - stages/separatrix/core
      - stages/separatrix/records
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/pipeline/reference.py
      - stages/separatrix/search/folds.py
      - stages/separatrix/search/settings.py
      - stages/separatrix/assess/settings.py
      - stages/separatrix/assess/trees.py

  boundary:
    desc: Judge the models and map their boundaries
    cmd: python stages/boundary.py
    # It records the earlier stages' params too, so that `predict` can tell when they have changed.
    params: [seed, precision, data, split, search, perceptron, mlp, svm, reference, decision, verdict, boundary]
    outs:
      - data/boundary/findings.npz
      - data/boundary/maps.npz
      - data/boundary/familiarity.npz
      - data/boundary/test_predictions.csv
    deps:
      - data/prepared/table.npz
      - data/models/perceptron.npz
      - data/models/mlp.npz
      - data/models/svm.npz
      - data/models/reference.npz
      - stages/boundary.py
      - stages/separatrix/core
      - stages/separatrix/records
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/pipeline/boundary.py
      - stages/separatrix/encoding/settings.py
      - stages/separatrix/reading/spellings.py
      - stages/separatrix/render/predictions.py
      - stages/separatrix/assess
      - stages/separatrix/boundary
      - stages/separatrix/models
      - stages/separatrix/solvers
      - stages/separatrix/tasks

  report:
    desc: Write the report, the metrics and the plot data
    cmd: python stages/report.py
    params: [seed, precision, data, split, search, perceptron, mlp, svm, reference, decision, verdict, boundary, report]
    # Kept in git and not in the cache, so that diffs work in a fresh clone.
    outs:
      - reports/report.md: {cache: false}
      - reports/report.html: {cache: false}
      - reports/summary.json: {cache: false}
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
      - stages/separatrix/core
      - stages/separatrix/records
      - stages/separatrix/pipeline/stage.py
      - stages/separatrix/pipeline/report.py
      - stages/separatrix/pipeline/params.py
      - stages/separatrix/render
      - stages/separatrix/tasks
      - stages/separatrix/models
      - stages/separatrix/assess/settings.py
      - stages/separatrix/boundary/settings.py
      - stages/separatrix/encoding/settings.py
      - stages/separatrix/search/settings.py
