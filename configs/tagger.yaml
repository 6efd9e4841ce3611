# A part-of-speech tagger and an entity tagger, from columns of token, part of speech and BIO tag.
#   nlpkit run configs/tagger.yaml --set tagged=PATH --set text=PATH
vars:
  tagged: ../sample_corpora/tagged.conll
  text: ../sample_corpora/news
  out: ../build/tagger

steps:
  - name: train-pos
    run: train-tagger
    input: ${tagged}
    tag-column: 2
    output: ${out}/pos.npz

  - name: tag-pos
    run: tag
    model: ${out}/pos.npz
    input: ${text}
    output: ${out}/pos.conll

  - name: train-entities
    run: train-tagger
    input: ${tagged}
    tag-column: 3
    output: ${out}/entities.npz

  - name: tag-entities
    run: tag
    model: ${out}/entities.npz
    input: ${text}
    entities: true
    output: ${out}/entities.tsv

  - name: dates-and-amounts
    run: tag
    input: ${text}
    output: ${out}/amounts.tsv
