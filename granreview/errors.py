"""The one error that is the user's to fix."""


class InputError(Exception):
    """Bad input. The message is one sentence that names the cause and is shown as it is."""


class Conflict(InputError):
    """The request was made against a state that has since changed. The API answers 409."""


DISK_FULL = "The server's disk is full; free some space and try again."
