"""The keys of a study's config, and their checks."""
