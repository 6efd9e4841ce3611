"""Pictures of matrices, word vectors, corpora and training runs. Matplotlib loads only when one is drawn."""
