"""The figures. Each is one column of a journal wide, and can be printed without colour."""
