# The jobs of the suite `everything`. A $name is a file that job_files.py makes from the text in hand.
#   arguments, options, output   the command's, and so the keys of its pipeline step
#   python                       the same job; `options` has those that name no file, and `drain` iterates
#   peer                         its name, then a script in peers/ with its arguments
#   megabytes                    of the corpus, which has 126; of each unusual text; and of Japanese, if that differs
clean:
  arguments: {input: $text}
  output: out.txt
  python: drain(nlpkit.clean("$text"))
  peer: [clean-text, cleantext_clean $text out.txt]
  megabytes: [126, 6.5]
tokenize:
  arguments: {input: $text}
  output: out.txt
  python: drain(nlpkit.tokenize("$text"))
  peer: [BlingFire, blingfire_tokens $text out.txt words]
  megabytes: [126, 30]
train-tokenizer:
  arguments: {input: $text}
  output: out.json
  python: nlpkit.train_tokenizer("$text", "out.json")
  peer: [tokenizers, tokenizers_subwords train $text $subwords_json]
  megabytes: [25, 2]
phrases:
  arguments: {input: $tokens}
  options: {tokenized: true}
  output: out.txt
  python: drain(nlpkit.join_phrases("$tokens", **options))
  peer: [gensim, gensim_phrases $tokens out.txt]
  megabytes: [12, 6.5]
vectorize:
  arguments: {input: $text}
  output: out.npz
  python: nlpkit.vectorize("$text").save("out.npz")
  peer: [scikit-learn, sklearn_matrix $text out.npz 1]
  megabytes: [126, 6.5]
stats:
  arguments: {input: $text}
  output: out.tsv
  python: nlpkit.stats("$text")
  peer: [Counter, counter_stats $text]
  megabytes: [126, 30, 100]
keywords:
  arguments: {input: $text}
  output: out.tsv
  python: nlpkit.keywords("$text")
  peer: [scikit-learn, sklearn_keywords $text]
  megabytes: [12, 6.5]
search:
  arguments: {corpus: $text}
  options: {queries: $triples}
  output: out.tsv
  python: nlpkit.search("$text", open("$triples").read().splitlines())
  peer: [bm25s, bm25s_search $text $triples]
  megabytes: [12, 6.5]
cluster:
  arguments: {input: $text}
  options: {k: 2}
  output: out.tsv
  python: nlpkit.cluster("$text", **options)
  peer: [scikit-learn, sklearn_cluster $text 2 0]
  megabytes: [6, 2]
plot:
  arguments: {input: $text}
  output: out.png
  python: nlpkit.plot("$text", "out.png")
  peer: [Counter, counter_zipf $text out.png]
  megabytes: [25, 20, 100]
train-embeddings:
  arguments: {input: $tokens}
  options: {tokenized: true, min-count: 1, epochs: 5, window: 5, negative: 5, sample: 0}
  output: out.vec
  python: nlpkit.save_vectors(nlpkit.train_embeddings("$tokens", **options), "out.vec")
  peer: [gensim, gensim_train skipgram $tokens out.vec workers=2 min_count=1 sample=0]
  megabytes: [1, 0.25]
similar:
  arguments: {vectors: $vectors_npz}
  options: {queries: $words}
  output: out.tsv
  python: nlpkit.similar("$vectors_npz", open("$words").read().split())
  peer: [gensim, gensim_queries $vectors_kv similar $words]
analogy:
  arguments: {vectors: $vectors_npz}
  options: {queries: $triples}
  output: out.tsv
  python: nlpkit.analogies("$vectors_npz", map(str.split, open("$triples")))
  peer: [gensim, gensim_queries $vectors_kv analogy $triples]
similarity:
  arguments: {vectors: $vectors_npz}
  options: {queries: $pairs}
  output: out.tsv
  python: v = nlpkit.load_vectors("$vectors_npz"); [nlpkit.similarity(v, *q.split()) for q in open("$pairs")]
  peer: [gensim, gensim_queries $vectors_kv similarity $pairs]
odd-one-out:
  arguments: {vectors: $vectors_npz}
  options: {queries: $triples}
  output: out.tsv
  python: v = nlpkit.load_vectors("$vectors_npz"); [nlpkit.odd_one_out(v, q) for q in open("$triples")]
  peer: [gensim, gensim_queries $vectors_kv odd-one-out $triples]
embed:
  arguments: {input: $tokens}
  options: {tokenized: true, vectors: $vectors_npz}
  output: out.npy
  python: nlpkit.embed("$tokens", "$vectors_npz", **options).save("out.npy")
  peer: [gensim, gensim_queries $vectors_kv embed $tokens out.npy]
  megabytes: [12, 6.5]
train-classifier:
  arguments: {input: $labelled}
  output: out.npz
  python: nlpkit.train_classifier("$labelled").save("out.npz")
  peer: [scikit-learn, sklearn_classifier svm $labelled out.pickle]
  megabytes: [12, 6.5]
classify:
  arguments: {model: $classifier_npz, input: $text}
  output: out.tsv
  python: drain(nlpkit.classify("$classifier_npz", "$text"))
  peer: [scikit-learn, sklearn_classifier apply $classifier_pickle $text]
  megabytes: [12, 6.5]
train-tagger:
  arguments: {input: $tagged}
  output: out.npz
  python: nlpkit.train_tagger("$tagged").save("out.npz")
  peer: [NLTK, nltk_tagger train out.json $tagged]
  megabytes: [0.1, 0.1]
tag:
  arguments: {input: $tokens}
  options: {tokenized: true, model: $tagger_npz}
  output: out.txt
  python: drain(nlpkit.tag("$tagger_npz", "$tokens", **options))
  peer: [NLTK, nltk_tagger tag $tagger_json $tokens]
  megabytes: [1, 0.5]
train-lm:
  arguments: {input: $tokens}
  options: {tokenized: true}
  output: out.npz
  python: nlpkit.train_lm("$tokens", "out.npz", **options)
  peer: [NLTK, nltk_lm train $tokens]
  megabytes: [2, 1]
generate:
  arguments: {model: $trigrams_npz}
  options: {prompt-file: $pairs, tokenized: true, max-words: 10}
  output: out.txt
  python: m = nlpkit.load_language_model("$trigrams_npz"); [nlpkit.generate(m, q, **options) for q in open("$pairs")]
  peer: [NLTK, nltk_lm generate $trigrams_pickle $pairs]
  megabytes: [0.5, 0.2]
evaluate:
  arguments: {model: $vectors_npz, input: $questions}
  options: {restrict: 30000}
  output: out.tsv
  python: nlpkit.evaluate("$vectors_npz", "$questions", **options)
  peer: [gensim, gensim_queries $vectors_kv evaluate $questions]
convert:
  arguments: {input: $vectors_bin}
  output: out.vec
  python: nlpkit.convert("$vectors_bin", "out.vec")
  peer: [gensim, gensim_queries $vectors_bin convert out.vec]
info:
  arguments: {file: $vectors_bin}
  output: out.tsv
  python: nlpkit.info("$vectors_bin")
  peer: [gensim, gensim_queries $vectors_bin info]
