"""Taggers for parts of speech and named entities."""
