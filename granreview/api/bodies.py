"""Reading a request through a serializer."""

from typing import Any

from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer


def body_of(request: Request, serializer: type[BaseSerializer], **options: Any) -> dict[str, Any]:
    body = serializer(data=request.data, **options)
    body.is_valid(raise_exception=True)
    return body.validated_data


def query_of(request: Request, serializer: type[BaseSerializer]) -> dict[str, Any]:
    query = serializer(data=request.query_params.dict())
    query.is_valid(raise_exception=True)
    return query.validated_data
