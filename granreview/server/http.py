"""Django's ASGI handler, mended where it would read a whole body or a whole file into one place."""

from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpResponseBase, StreamingHttpResponse
from starlette.concurrency import iterate_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import FileResponse, JSONResponse

from granreview.files import StoredFile


class HttpHandler(ASGIHandler):
    async def handle(self, scope: Any, receive: Any, send: Any) -> None:
        """Django stores the whole body before any view can refuse it, so the limit is checked here."""
        headers = Headers(scope=scope)
        is_form = headers.get("content-type", "").startswith("multipart/form-data")
        limit_bytes = settings.MAX_FORM_BYTES if is_form else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if "transfer-encoding" in headers:
            refusal = JSONResponse({"detail": "A request with a body must state its length."}, 411)
        elif int(headers.get("content-length", 0)) > limit_bytes:
            refusal = JSONResponse({"detail": f"A request may hold at most {limit_bytes >> 20} MB."}, 413)
        else:
            await super().handle(scope, receive, send)
            return
        await refusal(scope, receive, send)

    async def run_get_response(self, request: Any) -> HttpResponseBase:
        response = await super().run_get_response(request)  # type: ignore[misc]
        if response.streaming:  # A paused video keeps its request open, and must not hold a connection.
            await sync_to_async(close_old_connections)()
        if isinstance(response, StoredFile):
            response.scope = request.scope
        elif isinstance(response, StreamingHttpResponse) and not response.is_async:
            response.streaming_content = iterate_in_threadpool(iter(response))
        return response

    async def send_response(self, response: HttpResponseBase, send: Any) -> None:
        if not isinstance(response, StoredFile):
            await super().send_response(response, send)
            return
        headers = {name: value for name, value in response.items() if name != "Content-Length"}
        file = FileResponse(response.path, headers=headers)
        for cookie in response.cookies.values():
            file.headers.append("Set-Cookie", cookie.OutputString())
        # Django already listens for a disconnect; from ASGI 2.4 on, Starlette does not try to as well.
        scope = response.scope | {"asgi": {"spec_version": "2.4"}}
        await file(scope, None, send)  # type: ignore[arg-type]
