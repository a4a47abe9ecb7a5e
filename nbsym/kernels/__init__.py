"""Formulas compiled to fast numeric functions."""
