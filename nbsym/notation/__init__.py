"""Text and LaTeX in; text, LaTeX and code out."""
