"""Fixed recurrent systems that turn signals into states."""
