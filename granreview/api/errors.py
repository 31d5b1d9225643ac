"""Every refusal is `{"detail": sentence}`, with `fields` beside it when particular inputs were wrong."""

import sys
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import Http404, HttpRequest, JsonResponse
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from granreview.disk import is_disk_full, release_reserve
from granreview.errors import DISK_FULL, Conflict, InputError

NOT_FOUND = "This does not exist, or you are not a member of its project."


def answer_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if _ran_out_of_room(error):
        return Response({"detail": DISK_FULL}, status=507)
    match error:
        case InputError():
            return Response({"detail": str(error)}, status=409 if isinstance(error, Conflict) else 400)
        case ValidationError():
            fields = error.detail if isinstance(error.detail, dict) else {}
            return Response({"detail": _first_message(error.detail), "fields": fields}, status=400)
        case Http404():
            return Response({"detail": NOT_FOUND}, status=404)
        case RequestDataTooBig() | TooManyFilesSent() | TooManyFieldsSent():
            return Response({"detail": "This is too much for one request; send it in parts."}, status=413)
    return exception_handler(error, context)


def _ran_out_of_room(error: BaseException | None) -> bool:
    if full := is_disk_full(error, settings.DATA_DIR):
        release_reserve(settings.DATA_DIR)
    return full


def _first_message(detail: Any, field: str = "") -> str:
    if isinstance(detail, dict):
        name, inner = next((name, inner) for name, inner in detail.items() if inner)
        return _first_message(inner, name if isinstance(name, str) and name != "non_field_errors" else field)
    if isinstance(detail, list):
        return _first_message(next(inner for inner in detail if inner), field)
    return f"{field.replace('_', ' ').capitalize()}: {detail}" if field else str(detail)


def bad_request(request: HttpRequest, exception: Exception) -> JsonResponse:
    return JsonResponse({"detail": "The server does not accept this request or this host name."}, status=400)


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    return JsonResponse({"detail": NOT_FOUND}, status=404)


def server_error(request: HttpRequest) -> JsonResponse:
    if _ran_out_of_room(sys.exception()):
        return JsonResponse({"detail": DISK_FULL}, status=507)
    return JsonResponse({"detail": "The server failed; its log has the details."}, status=500)
