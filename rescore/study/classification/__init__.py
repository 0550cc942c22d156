"""The jobs that fit and test classifiers."""
