"""The calls on markers with any number of stages."""
