"""Reading LaTeX: tokens, macros, tidying, symbols and operators, and then the grammar."""
