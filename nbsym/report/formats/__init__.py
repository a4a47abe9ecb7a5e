"""A summary as text, HTML, Word, LaTeX, CSV and JSON. Each format escapes it in its own way."""
