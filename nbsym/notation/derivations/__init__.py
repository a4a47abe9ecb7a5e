"""The steps to a formula, its gradient, its variance or its best cuts, in the notation of any model."""
