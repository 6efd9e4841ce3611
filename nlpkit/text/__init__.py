"""Cleaning, tokens, sentences, stop words, stems, lemmas and subwords."""
