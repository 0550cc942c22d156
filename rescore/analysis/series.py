"""Moved to rescore.analysis.tables."""

from rescore.analysis.tables import Tables, chosen, frame, settings_text  # noqa: F401
