"""Turn rows and arrays into signals or a series, and read their clock."""
