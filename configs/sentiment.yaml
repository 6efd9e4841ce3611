# Two sentiment models from one table of reviews: positive or negative, and the number of stars.
#   nlpkit run configs/sentiment.yaml --set reviews=PATH
vars:
  reviews: ../sample_corpora/reviews.csv
  out: ../build/sentiment

steps:
  - name: polarity
    run: train-classifier
    input: ${reviews}
    field: text
    label-field: sentiment
    ngrams: 1-2 # word pairs tell "not good" from "good"
    output: ${out}/polarity.npz

  - name: reasons
    run: classify
    model: ${out}/polarity.npz
    input: ${reviews}
    explain: 3
    output: ${out}/reasons.tsv

  - name: stars
    run: train-classifier
    input: ${reviews}
    field: text
    label-field: stars
    method: regression
    output: ${out}/stars.npz
