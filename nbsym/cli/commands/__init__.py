"""One module per command; each defines `command` and imports its workflow only when it runs."""
