"""Turning a file into one ordered stream of prose, displays and directives."""
