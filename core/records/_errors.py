"""The error for a fault that is larger than one record."""


class DataError(ValueError):
    """A file or folder cannot be used. The message is one line that names it and the cause."""
