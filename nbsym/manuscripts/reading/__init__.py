"""From a manuscript's tokens to trees in its author's own symbols. Nothing here knows what they mean."""
