"""The calls on formulas: deriving, printing, compiling, proving and verifying."""
