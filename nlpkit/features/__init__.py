"""Counts, weightings and LSA."""
