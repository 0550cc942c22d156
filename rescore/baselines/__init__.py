"""The classical RBF digit recognisers."""
