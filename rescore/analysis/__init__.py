"""The standings of a study and the effects of its settings, as numbers and short keys."""
