"""Exact proofs and counterexamples for claims about every k."""
