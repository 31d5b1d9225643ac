"""Django's ASGI handler, mended where it would read a whole body or a whole file into one place."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core import signals
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections, reset_queries
from django.http import HttpResponseBase, StreamingHttpResponse
from starlette.concurrency import iterate_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import FileResponse, JSONResponse

from granreview.disk import is_disk_full
from granreview.errors import DISK_FULL
from granreview.files import StoredFile
from granreview.server.turns import Turns

VIEWS_AT_ONCE = 64


class HttpHandler(ASGIHandler):
    def __init__(self) -> None:
        """A request runs whole on one lasting thread. Django would change threads at every middleware."""
        self.load_middleware(is_async=False)
        self._respond = sync_to_async(
            self._respond_now, thread_sensitive=False, executor=ThreadPoolExecutor(VIEWS_AT_ONCE, "view")
        )
        self._turns = Turns()
        for receiver in (reset_queries, close_old_connections):  # They would tidy some other thread.
            signals.request_started.disconnect(receiver)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """Without the thread that Django starts for each request, which would only close the response."""
        await self.handle(scope, receive, send)

    async def handle(self, scope: Any, receive: Any, send: Any) -> None:
        """Django stores the whole body before any view can refuse it, so the limit is checked here."""
        headers = Headers(scope=scope)
        is_model = scope["path"].endswith("/models/upload/")
        limit_bytes = settings.MAX_FORM_BYTES if is_model else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if "transfer-encoding" in headers:
            refusal = JSONResponse({"detail": "A request with a body must state its length."}, 411)
        elif int(headers.get("content-length", 0)) > limit_bytes:
            refusal = JSONResponse({"detail": f"A request may hold at most {limit_bytes >> 20} MB."}, 413)
        else:
            try:
                await super().handle(scope, receive, send)
                return
            except OSError as error:  # A large body waits in a temporary file.
                if not is_disk_full(error):
                    raise
                refusal = JSONResponse({"detail": DISK_FULL}, 507)
        await refusal(scope, receive, send)

    def _respond_now(self, request: Any) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            close_old_connections()  # Before the body is sent: a paused video keeps its request open.

    async def run_get_response(self, request: Any) -> HttpResponseBase:
        begin = self._turns.at_once if request.method == "POST" else self._turns.in_turn
        response = await begin(lambda: self._respond(request))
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
