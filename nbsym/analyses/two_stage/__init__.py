"""The calls for two stages: ROC curves, decision curves and sample sizes."""
