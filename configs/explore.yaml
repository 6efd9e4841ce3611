# A first look at a collection of documents: counts, keywords, topics and clusters.
#   nlpkit run configs/explore.yaml --set corpus=PATH --set out=FOLDER
vars:
  corpus: ../sample_corpora/news
  out: ../build/explore
  topics: 4

steps:
  - run: clean
    input: ${corpus}
    output: ${out}/clean.txt

  - run: stats
    input: ${out}/clean.txt
    output: ${out}/stats.tsv
    remove-stopwords: true

  - run: keywords
    input: ${out}/clean.txt
    output: ${out}/keywords.tsv
    remove-stopwords: true

  - name: lsa
    run: vectorize
    input: ${out}/clean.txt
    output: ${out}/lsa.npz
    topics-output: ${out}/topics.tsv
    method: lsa
    dim: ${topics}
    remove-stopwords: true

  - run: cluster
    input: ${out}/clean.txt
    output: ${out}/clusters.txt
    terms-output: ${out}/cluster-terms.tsv
    k: ${topics}
