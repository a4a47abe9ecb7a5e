"""From subjects to results: rules that are fitted to a cohort, and then predict."""
