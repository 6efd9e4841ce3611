# Word vectors from the synthetic sample: nlpkit run configs/demo.yaml
vars:
  out: ../build/demo

steps:
  - run: clean
    input: ../sample_corpora/synthetic.txt
    output: ${out}/clean.txt

  - run: tokenize
    input: ${out}/clean.txt
    output: ${out}/tokens.txt
    lowercase: true
    drop-punct: true

  - run: vectorize
    input: ${out}/tokens.txt
    output: ${out}/tfidf.npz

  - run: train-embeddings
    input: ${out}/tokens.txt
    output:
      - ${out}/vectors.npz
      - ${out}/vectors.txt
    dim: 48
    epochs: 8
    seed: 1
