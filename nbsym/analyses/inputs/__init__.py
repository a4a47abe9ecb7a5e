"""Checking what users pass to the public calls."""
