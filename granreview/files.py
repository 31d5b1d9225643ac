"""Serving a stored file. The view checks permission first."""

from pathlib import Path

from django.http import FileResponse, Http404
from django.utils.http import content_disposition_header


class StoredFile(FileResponse):
    """The ASGI handler sends this through Starlette, which honours Range and never holds it all in memory."""

    path: Path
    scope: dict[str, object]  # Of the request that it answers.


def serve_file(
    path: Path, *, content_type: str | None = None, download_as: str = "", immutable: bool = False
) -> StoredFile:
    """`download_as` may be any text. `immutable` lets the browser keep a file that never changes."""
    if not path.is_file():
        raise Http404
    response = StoredFile(path.open("rb"), content_type=content_type)
    if download_as:
        response["Content-Disposition"] = attachment_header(download_as)
    response.path = path
    response["Cache-Control"] = "private, max-age=31536000, immutable" if immutable else "private, no-cache"
    return response


def attachment_header(name: str) -> str:
    """A Content-Disposition for a download named by a user."""
    safe = "".join(letter if letter.isprintable() and letter not in "/\\" else "_" for letter in name)
    return content_disposition_header(as_attachment=True, filename=safe) or "attachment"
