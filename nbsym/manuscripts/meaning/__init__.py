"""From trees in an author's symbols to a claim in a Model, which the prover can decide."""
