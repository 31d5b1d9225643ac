"""Django's sessions in the database, read through a prepared query."""

from datetime import datetime
from typing import Any

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from granreview.prepared import prepared


@prepared
def sessions_among(keys: list[str]) -> QuerySet[Session, tuple[str, str, datetime]]:
    """Expired ones too."""
    return Session.objects.filter(pk__in=keys).values_list("pk", "session_data", "expire_date")


class SessionStore(db.SessionStore):  # Its name is part of every session's signature.
    def load(self) -> dict[str, Any]:
        for _, data, expires_at in sessions_among([self.session_key or ""]):
            if expires_at > timezone.now():
                return self.decode(data)
        self._session_key = None
        return {}
