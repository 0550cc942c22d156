"""The jobs that fit and test reservoirs on sequence tasks."""
