"""The built front end. It holds no data, so it needs no sign-in."""

import mimetypes

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils._os import safe_join
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from granreview.files import serve_file

mimetypes.add_type("text/javascript", ".js")  # The Windows registry often says text/plain.


@require_safe
@ensure_csrf_cookie
def page(request: HttpRequest) -> HttpResponseBase:
    index = settings.FRONTEND_DIR / "index.html"
    if not index.exists():
        message = "The front end is not built. Start the server with ./run, which builds it."
        return HttpResponse(message, content_type="text/plain", status=503)
    return serve_file(index)


@require_safe
def asset(request: HttpRequest, name: str) -> HttpResponseBase:
    try:
        path = settings.FRONTEND_DIR / safe_join(settings.FRONTEND_DIR, name)
    except SuspiciousFileOperation:
        raise Http404 from None
    return serve_file(path, immutable=name.startswith("assets/"))  # Their names hold a content hash.
