"""Taking a display apart, down to its links, and telling a definition or a condition from a claim."""
