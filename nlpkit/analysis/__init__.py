"""Statistics, keywords, search, distances and plots."""
