"""Browsers sign in with a session, scripts with a token."""

from typing import Any

from drf_spectacular.authentication import SessionScheme
from rest_framework import authentication, exceptions
from rest_framework.request import Request

from granreview.models import ApiToken


class SessionAuthentication(authentication.SessionAuthentication):
    def authenticate_header(self, request: Request) -> str:
        """Makes "not signed in" a 401, which a client can tell from "not allowed"."""
        return "Bearer"


class SessionAuthenticationScheme(SessionScheme):
    target_class = "granreview.authentication.SessionAuthentication"


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Any, Any]:
        tokens = ApiToken.objects.select_related("user").filter(user__is_active=True)
        token = tokens.filter(digest=ApiToken.digest_of(key)).first()
        if token is None:
            raise exceptions.AuthenticationFailed("This API token is wrong or was revoked.")
        return token.user, token
