"""Two stages: one marker at every cut."""
