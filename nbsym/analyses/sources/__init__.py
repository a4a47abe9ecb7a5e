"""The built-in examples, the demo, and the reproduction of the sources."""
