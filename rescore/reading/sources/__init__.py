"""Read a file, a folder or standard input."""
