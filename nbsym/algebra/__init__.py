"""Symbols, matrices and the catalogue of quantities, each derived in recorded steps."""
