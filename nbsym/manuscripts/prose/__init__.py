"""What the running text defines and supposes, and how far that reaches."""
