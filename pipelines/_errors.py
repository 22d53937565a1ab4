"""How a command says that it cannot go on. The user sees the message, and no traceback."""


class UsageError(Exception):
    """The command line is wrong: exit status 2."""


class Failure(Exception):
    """The work could not be done: exit status 1."""
