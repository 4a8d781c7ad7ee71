"""The two failures that reach a user as a message. Each names the cause and the remedy."""


class JudgeError(Exception):
    """A failure that is reported in words, never as a traceback."""

    exit_code = 3


class InputError(JudgeError, ValueError):
    """Bad usage or input."""

    exit_code = 2


class InfrastructureError(JudgeError):
    """The judge's own machinery failed: git, a sandbox, GitHub."""
