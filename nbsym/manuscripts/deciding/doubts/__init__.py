"""Why a counterexample may not refute what the author meant. Each doubt turns "refuted" into "undecided"."""
