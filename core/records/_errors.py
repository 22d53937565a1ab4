"""The errors for one record that cannot be used, and for data that ends a run."""


class BadRecord(ValueError):
    """Pipelines turn this into a reject row, with `reason` as its short code.

    `record` is what could be made of the record, if that is enough to tell its id and its date.
    """

    def __init__(self, reason: str, message: str, record: object = None) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message
        self.record = record

    def __str__(self) -> str:
        return self.message


class DataError(ValueError):
    """A file or folder cannot be used. The message is one line that names it and the cause."""
