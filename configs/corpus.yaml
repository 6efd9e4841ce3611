# Any corpus, from raw text to a TF-IDF matrix and word vectors:
#   nlpkit run configs/corpus.yaml --set corpus=PATH --set out=FOLDER
vars:
  corpus: ../sample_corpora/synthetic.txt
  out: ../build/corpus

steps:
  - run: clean
    input: ${corpus}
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
    output: ${out}/vectors.txt
    negative: 15  # steadier vectors than the default's, for nearly twice the time
