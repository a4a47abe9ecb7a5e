"""Solving for one unknown. Algebra finds the answer, and the prover confirms it."""
