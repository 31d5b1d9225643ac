"""Long-lived processes that apps ask `serve` to keep running beside the web server."""

RESIDENTS: dict[str, str] = {}


def register_resident(name: str, function: str) -> None:
    """`function` is the dotted path of a function without arguments that runs until its process is ended.

    It is called in a process of its own with Django set up, and again if that process dies.
    """
    RESIDENTS[name] = function
