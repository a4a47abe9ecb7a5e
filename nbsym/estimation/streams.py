"""Each use of a seed has its own stream of random numbers, so that no two uses share draws."""

RESAMPLES = 0
PLAUSIBLE_TABLES = 1
FOLDS = 2
