"""Figures for a journal. Each takes plain arrays and labels, draws on `ax` and returns it."""
