"""The server's own audit log: what concerns accounts, or outlasts a project. Projects keep their events."""

from django.http import HttpRequest

from granreview.models import SiteEvent, User


def record(request: HttpRequest, actor: User | None, summary: str) -> None:
    SiteEvent.objects.create(actor=actor, summary=summary, address=request.META.get("REMOTE_ADDR", "")[:64])
