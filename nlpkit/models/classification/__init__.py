"""Linear classifiers and regression, on sparse features or document embeddings."""
