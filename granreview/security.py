"""The answer to too many wrong passwords."""

from typing import Any

from django.http import HttpResponse, JsonResponse


def locked_out(*_: Any) -> HttpResponse:
    return JsonResponse({"detail": "Too many wrong passwords; try again in ten minutes."}, status=429)
