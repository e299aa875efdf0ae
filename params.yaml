# In a model's section one value fixes a setting, a list is searched by cross-validation,
# and auto searches a default list that widens when its best value lies at an end.
seed: 1                      # decides the split, the folds and the starting weights
precision: auto              # auto: float32, but float64 for the textbook solvers

data:
  path: data/raw/circles.txt  # the table: CSV or the like, a spreadsheet, Parquet, ARFF, JSON Lines, Stata
  label: null                # column name or 0-based position; null looks for label, class, target or y
  task: auto                 # classification or regression; auto: a label with many ordered values is a number
  test: data/raw/.no-test-file  # a separate test table; the placeholder means: split data.path
  columns: null              # use only these columns; null uses all
  drop: []                   # leave these columns out
  keep: []                   # use these even if they look like identifiers or the label
  scale: robust              # robust, standard, minmax (to -1..1) or none
  header: auto               # whether the first row holds names: auto, true or false
  decimal: auto              # the decimal mark: auto, point or comma
  day_first: auto            # whether 01/02/2024 is in February: auto, true or false
  types: {}                  # overrides the guess, as in {zip: category}: number, category, date or text
  text: true                 # whether to learn from columns of free text
  missing: auto              # cells that mean missing, as in [-999, NA]; auto looks for such marks
  encoding: auto             # of a text file: auto, or a name such as cp1252
  sheet: null                # of a workbook; null takes the visible sheet that has the label

split:
  test_fraction: 0.2         # share of rows held out; 0 scores on the training rows
  group: null                # rows that share this column's value stay on one side
  time: null                 # test on the latest rows by this column

search:
  folds: 5                   # cross-validation folds, shared by the three models
  repeats: auto              # passes of cross-validation; auto: 2 up to 1,000 rows, else 1
  metric: auto               # accuracy, balanced_accuracy, log_loss or roc_auc; auto ranks by log loss
  class_weight: auto         # none or balanced; auto balances a rare class for the SVM
  max_rows: 30000            # larger tables are searched on samples, then refitted whole

perceptron:
  solver: lbfgs              # lbfgs, textbook (gradient descent) or rosenblatt (his update rule)
  C: auto                    # weight of the loss against the L2 penalty; higher fits closer
  degree: 1                  # 2 adds squares and products of the columns
  tol: 1e-05                 # stop when no entry of the gradient is larger
  max_steps: 1000            # step limit
  textbook_rate: 0.1         # textbook solver: learning rate
  textbook_steps: 10000      # textbook solver: steps
  textbook_epochs: 1000      # rosenblatt solver: epochs, unless it halts first

mlp:
  solver: muon               # muon (embeddings, averaged), adam (one plain network) or textbook
  hidden: auto               # layer widths, as in [64, 64]; a list of such lists is searched
  activation: relu           # relu, tanh or sigmoid
  embedding: auto            # muon: pieces in each number's embedding, or 0 for none; auto tries 0 and 32
  category_embedding: 4      # muon: values that stand for a category of many levels, or 0
  average: true              # muon: average the folds' networks; false refits a single one
  weight_decay: auto         # the pull of the weights to zero; higher is smoother
  rate: auto                 # learning rate; auto: 0.02 for muon, 0.01 for adam
  batch: auto                # rows in a step; auto goes by table size
  tol: 0.01                  # adam: the relative fall in loss that counts as progress
  max_steps: 30000           # step limit
  epochs: null               # run exactly this many epochs; null finds when to stop
  textbook_hidden: 10        # textbook solver: sigmoid units
  textbook_rate: 0.3         # textbook solver: learning rate
  textbook_steps: 100000     # textbook solver: steps

svm:
  solver: exact              # exact, or textbook stochastic descent (linear)
  kernel: [linear, rbf]      # linear, rbf or poly
  C: auto                    # cost of a margin violation; higher fits closer
  gamma: auto                # rbf and poly; higher bends more
  column_weights: auto       # rbf: equal or learned; auto tries both if gamma is auto too
  degree: 3                  # poly: (gamma x.z + coef0)^degree
  coef0: 1.0                 # poly: the constant term
  epsilon: 0.1               # regression: errors under this many deviations of the target are free
  tol: 0.001                 # the largest violation of optimality allowed
  max_steps: null            # step limit for each pair of classes; null sets it by table size
  max_exact_rows: auto       # above this, kernels are approximated; auto: 100,000 or on a GPU 500,000; null: never
  textbook_rate: 1.0         # textbook solver: learning rate
  textbook_epochs: 99999     # textbook solver: epochs

reference:
  enabled: true              # score boosted trees on the same folds, as a yardstick

decision:
  costs: null                # for each class, the cost of getting a row of it wrong

verdict:
  margin: 0.01               # the smallest gain in score that is worth a more complex model

boundary:
  resolution: auto           # pixels along a map's side; auto: 201, or fewer if costly
  padding: 0.08              # space around the rows, as a share of each range
  surface: auto              # for three or more columns: auto, plane or learned
  slice: null                # two column names to slice through; null takes the most important

report:
  title: null                # null names the table and its label
  max_points: 1000           # rows drawn on a map; larger tables are sampled
  row_values: false          # put the drawn rows' values in the page, and so in git
