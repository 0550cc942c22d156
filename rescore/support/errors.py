"""The one error that users are meant to see without a traceback."""


class InputError(ValueError):
    """A file, setting or array cannot be used. The message says why, and what to do about it."""
