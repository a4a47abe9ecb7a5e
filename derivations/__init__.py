"""Scripts that write the errata and the theorems: python -m derivations"""
