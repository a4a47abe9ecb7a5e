"""Premises that set probabilities to 0, and the faces of the model on which they hold."""
