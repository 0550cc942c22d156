"""The figures of the paper, and those of its claims."""
