"""The case of two stages: ROC curves, likelihood ratios, decision curves and sample size."""
