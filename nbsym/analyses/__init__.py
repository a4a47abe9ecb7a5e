"""The public calls and their result classes."""
