"""Classifiers, clustering, taggers and n-gram language models."""
