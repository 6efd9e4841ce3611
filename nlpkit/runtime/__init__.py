"""Errors, settings, progress, compiled kernels and workers."""
