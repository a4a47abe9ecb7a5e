"""ROC curves, decision curves and sample sizes in words, tables and figures."""
