"""The `--set NAME=VALUE` option that `train` and `analyze` share."""

from argparse import ArgumentTypeError, _ActionsContainer


def add_settings(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change a setting of a published method (docs/methods.md); may be repeated",
    )


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.replace("-", "_"), value
