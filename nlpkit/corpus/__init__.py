"""Token ids, vocabulary, n-grams, phrases and co-occurrence."""
