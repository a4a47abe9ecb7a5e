"""How cuts are chosen.

An estimator (`empirical`, `smooth`) turns a marker into each stage's cumulative shares at candidate cuts. A criterion
(`linear`, `formula_criterion`, or a grey zone's) chooses among those, for a batch of markers or resamples at once.
"""
