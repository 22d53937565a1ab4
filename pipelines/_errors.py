"""How a command says that it cannot go on. The user sees the message, and no traceback."""


class UsageError(Exception):
    """The command line is wrong: exit status 2."""


class Failure(Exception):
    """The work could not be done: exit status 1."""


def printable(message: str) -> str:
    """Messages quote users' data, which must not be able to steer a terminal."""
    return "".join(mark if mark.isprintable() or mark == "\n" else ascii(mark)[1:-1] for mark in message)
