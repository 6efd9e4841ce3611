# A spam filter. For your own table of messages, with the columns `label` and `text`:
#   nlpkit run configs/spam.yaml --set messages=PATH --set new=PATH
vars:
  messages: ../sample_corpora/messages.tsv
  new: ../sample_corpora/messages.tsv
  out: ../build/spam

steps:
  # Prints precision, recall and F1 from cross-validation, then trains on every message.
  - run: train-classifier
    input: ${messages}
    field: text
    label-field: label
    folds: 5
    confusion: ${out}/confusion.tsv
    output: ${out}/model.npz

  - run: classify
    model: ${out}/model.npz
    input: ${new}
    explain: 3
    output: ${out}/predictions.tsv
