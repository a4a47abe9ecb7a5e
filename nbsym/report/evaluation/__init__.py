"""The words, tables and figures of an evaluation."""
