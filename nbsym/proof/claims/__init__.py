"""A claim in the prover's own trees, and the values of k and of its indices that it speaks of."""
