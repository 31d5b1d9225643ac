from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore as DjangoStore
from django.contrib.sessions.models import Session
from django.utils import timezone

from granreview.models import Membership, User
from granreview.prepared import prepared
from granreview.sessions import SessionStore


def members(project_id, usernames):
    rows = Membership.objects.filter(user__username__in=usernames, user__is_active=True, project=project_id)
    return rows.select_related("user", "project").order_by("-user")


def test_a_prepared_query_gives_what_a_plain_one_does(project, annotator, reviewer, outsider):
    fetch, elsewhere = prepared(members), outsider.memberships.get().project_id
    lists = [["annotator"], ["outsider"], ["reviewer", "annotator"], ["annotator"] * 2, ["%s", "'"], []]
    for project_id in (project.pk, elsewhere, 2**31):
        for usernames in lists:
            assert fetch(project_id, usernames) == list(members(project_id, usernames))
    first, second = fetch(project.pk, ["annotator", "reviewer"])
    assert (first.user.username, second.project.created_at) == ("reviewer", project.created_at)
    assert prepared(lambda user_id: User.objects.filter(pk=user_id))(2**63) == []

    User.objects.filter(pk=reviewer.pk).update(is_active=False)
    assert fetch(project.pk, ["annotator", "reviewer"]) == [second]


def test_a_session_that_django_stored_holds_until_it_expires(db):
    stored = DjangoStore()
    stored["name"] = "value"
    stored.create()
    assert SessionStore(stored.session_key)["name"] == "value"

    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    expired = SessionStore(stored.session_key)
    assert (expired.get("name"), expired.session_key) == (None, None)
