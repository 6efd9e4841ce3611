# Two methods at two sizes, and an analogy from each: nlpkit run configs/sweep.yaml --jobs 2
vars:
  corpus: ../sample_corpora/synthetic.txt
  out: ../build/sweep
  methods: [skipgram, cbow]
  dims: [16, 48]

steps:
  - name: train
    run: train-embeddings
    sweep: &grid
      method: ${methods}
      dim: ${dims}
    input: ${corpus}
    output: ${out}/${method}-${dim}.npz
    method: ${method}
    dim: ${dim}
    epochs: 5

  - run: analogy
    sweep: *grid
    vectors: ${out}/${method}-${dim}.npz
    words: [france, paris, japan]
    top: 3
    output: ${out}/${method}-${dim}.tsv
