"""Reading a request: its JSON within limits, and then through a serializer."""

import json
import re
from collections.abc import Mapping
from typing import IO, Any

from pydantic_core import from_json
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

from granreview.errors import InputError

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*+\\u0000")
_SHARED: dict[type[BaseSerializer], BaseSerializer] = {}


class StrictJsonParser(JSONParser):
    """Refuses what a database could not store: deep nesting, half a character, NUL."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        text = stream.read().removeprefix(b"\xef\xbb\xbf")  # PowerShell starts UTF-8 with this mark.
        if b"\\u0000" in text and _ESCAPED_NUL.search(text):
            raise ParseError("The request holds a character that is not text.")
        try:
            return from_json(text, allow_inf_nan=False)
        except ValueError as error:
            if "recursion" in str(error):
                raise ParseError("The request is nested more than 200 levels deep.") from None
            raise ParseError(f"The request is not valid JSON: {error}.") from None


def body_of(request: Request, serializer: type[BaseSerializer], **options: Any) -> dict[str, Any]:
    if options or not isinstance(request.data, dict):
        given = serializer(data=request.data, **options)
        given.is_valid(raise_exception=True)
        return _finite(given.validated_data)
    return _finite(_shared(serializer).run_validation(request.data))


def query_of(request: Request, serializer: type[BaseSerializer]) -> dict[str, Any]:
    return _finite(_shared(serializer).run_validation(request.query_params.dict()))


def _shared(serializer: type[BaseSerializer]) -> BaseSerializer:
    """Making a serializer copies all of its fields, which takes longer than checking an edit with them."""
    if serializer not in _SHARED:
        _SHARED[serializer] = serializer()
    return _SHARED[serializer]


def _finite(values: dict[str, Any]) -> dict[str, Any]:
    try:  # A number field takes "nan", which passes every comparison with a limit.
        json.dumps(values, allow_nan=False, default=str)
    except ValueError:
        raise InputError("The request holds a number that is not finite.") from None
    return values
