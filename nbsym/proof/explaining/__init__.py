"""What a verdict tells its reader: the steps and reasons of a proof, and help after a refutation."""
