"""Finding and judging the equations of a manuscript."""
