"""Inequalities between sums: term by term, and from general facts such as Cauchy-Schwarz."""
