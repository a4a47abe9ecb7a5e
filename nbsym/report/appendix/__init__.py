"""An appendix for a paper: its contents, and their forms in LaTeX, Markdown and Word."""
