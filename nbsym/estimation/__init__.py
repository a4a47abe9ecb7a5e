"""Arrays in, frozen records out: cut-points, resampling, ROC and simulation."""
