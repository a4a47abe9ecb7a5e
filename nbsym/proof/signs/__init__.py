"""Proofs that sign conditions on normal forms cannot hold together."""
