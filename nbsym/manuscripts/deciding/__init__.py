"""The verdict on one link, given what the manuscript has established."""
