"""The error for a record that cannot be used."""


class BadRecord(ValueError):
    """Pipelines turn this into a reject row, with `reason` as its short code."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message
