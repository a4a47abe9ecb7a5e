"""The words and numbers that every summary shares."""
