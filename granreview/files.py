"""Serving a stored file. The view checks permission first."""

from pathlib import Path

from django.http import FileResponse, Http404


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
    name = "".join(letter if letter.isprintable() and letter not in "/\\" else "_" for letter in download_as)
    response = StoredFile(path.open("rb"), content_type=content_type, as_attachment=bool(name), filename=name)
    response.path = path
    response["Cache-Control"] = "private, max-age=31536000, immutable" if immutable else "private, no-cache"
    return response
