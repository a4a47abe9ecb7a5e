"""A formula as a ratio of polynomials in single entries and sums that cannot be taken apart."""
