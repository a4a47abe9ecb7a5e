"""Points of a model, and exact values at them."""
