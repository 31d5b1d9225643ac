"""Actions on people. There is no default password and no mail: one-time links do the work of both."""

import secrets

from axes.utils import reset
from django.contrib.auth import SESSION_KEY, password_validation
from django.contrib.auth.tokens import default_token_generator
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from granreview.errors import Conflict, InputError
from granreview.models import ApiToken, User


def setup_token() -> str:
    """Follows from the secret key, and is worth nothing once anyone exists."""
    return salted_hmac("granreview.setup", "", algorithm="sha256").hexdigest()[:32]


def needs_setup() -> bool:
    return not User.objects.exists()


@transaction.atomic
def create_first_administrator(*, token: str, username: str, password: str, name: str = "") -> User:
    if not needs_setup():
        raise InputError("This server already has an administrator; sign in instead.")
    if not constant_time_compare(token, setup_token()):
        raise InputError("This link is not the one that the server printed when it started.")
    user = add_user(username=username, name=name, is_administrator=True)
    set_password(user, password)
    return user


def add_user(*, username: str, name: str = "", is_administrator: bool = False) -> User:
    user = User(username=User.normalize_username(username), name=name, is_administrator=is_administrator)
    user.set_unusable_password()
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise Conflict(f"The username {username} is taken.") from None
    return user


@transaction.atomic
def change_user(user: User, **changes: str | bool) -> None:
    administrators = User.objects.filter(is_administrator=True, is_active=True)
    list(administrators.select_for_update())  # Two administrators must not each demote the other.
    User.objects.filter(pk=user.pk).update(**changes)
    if not administrators.exists():
        raise InputError("The server needs at least one active administrator.")
    user.refresh_from_db()
    if not user.is_active:  # Deleted, or activating the person again would bring them back.
        user.api_tokens.all().delete()
        for session in Session.objects.filter(expire_date__gt=timezone.now()).iterator():
            if session.get_decoded().get(SESSION_KEY) == str(user.pk):
                session.delete()


def set_password(user: User, password: str) -> None:
    try:
        password_validation.validate_password(password, user)
    except ValidationError as error:
        raise InputError(error.messages[0]) from None
    user.set_password(password)
    user.save(update_fields=["password"])


def invitation_link(user: User) -> str:
    """A path at which `user` chooses a password. It lasts a week, and only until they next sign in."""
    return f"/invitation?token={user.pk}.{default_token_generator.make_token(user)}"


def accept_invitation(*, token: str, password: str) -> User:
    user_id, _, signature = token.partition(".")
    user = User.objects.filter(pk=user_id, is_active=True).first() if user_id.isdecimal() else None
    if user is None or not default_token_generator.check_token(user, signature):
        raise InputError("This link has expired or was used; ask an administrator for a new one.")
    set_password(user, password)
    reset(username=user.username)  # Someone who forgot a password has often locked themselves out first.
    return user


def add_api_token(user: User, *, name: str) -> tuple[ApiToken, str]:
    secret = secrets.token_urlsafe(32)
    return ApiToken.objects.create(user=user, name=name, digest=ApiToken.digest_of(secret)), secret
