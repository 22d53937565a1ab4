"""Why a feed or a page could not be had."""


class FetchError(Exception):
    """Its message is a few plain words, and never holds an address, which may have credentials.

    Attributes:
        is_temporary: Whether a later try may succeed.
        retry_at: The time before which the server does not want another request, or else 0.
    """

    def __init__(self, cause: str, *, is_temporary: bool = False, retry_at: float = 0) -> None:
        super().__init__(cause)
        self.is_temporary = is_temporary
        self.retry_at = retry_at
