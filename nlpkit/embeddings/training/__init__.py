"""The trainers: Word2Vec and fastText, GloVe, and SVD."""
