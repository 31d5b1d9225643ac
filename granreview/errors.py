"""The one error that is the user's to fix."""


class InputError(Exception):
    """Bad input. The message is one sentence that names the cause and is shown as it is."""
