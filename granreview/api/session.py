"""Signing in and out, and choosing a password."""

from axes.handlers.proxy import AxesProxyHandler
from django.contrib import auth
from django.core.exceptions import RequestDataTooBig
from django.middleware.csrf import get_token
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from granreview import __version__, accounts, audit
from granreview.api.bodies import body_of
from granreview.api.users import NewPersonSerializer, UserSerializer
from granreview.authentication import SessionAuthentication
from granreview.errors import InputError
from granreview.models import User
from granreview.permissions import user_of

MAX_OPEN_BYTES = 2**16  # What is parsed for someone who has not signed in.


def password_field() -> serializers.CharField:
    return serializers.CharField(max_length=1000, trim_whitespace=False)


class SessionSerializer(serializers.Serializer):
    user = UserSerializer(allow_null=True)
    needs_setup = serializers.BooleanField()
    version = serializers.CharField()


class SignInSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=150)
    password = password_field()


class InvitationSerializer(serializers.Serializer):
    token = serializers.CharField(max_length=200)
    password = password_field()


class SetupSerializer(InvitationSerializer, NewPersonSerializer):
    pass


class PasswordChangeSerializer(serializers.Serializer):
    current_password = password_field()
    password = password_field()


def session_of(request: Request, user: object) -> Response:
    get_token(request._request)  # Sets the CSRF cookie.
    known = user if isinstance(user, User) else None
    session = {"user": known, "needs_setup": accounts.needs_setup(), "version": __version__}
    return Response(SessionSerializer(session).data)


def sign_in(request: Request, user: User, summary: str) -> Response:
    audit.record(request._request, user, summary)
    auth.login(request._request, user, "django.contrib.auth.backends.ModelBackend")
    return session_of(request, user)


class OpenView(APIView):
    """Needs no sign-in. DRF checks CSRF only for those signed in, so this checks it for everyone."""

    permission_classes = [AllowAny]

    def check_permissions(self, request: Request) -> None:
        if int(request.headers.get("Content-Length") or 0) > MAX_OPEN_BYTES:
            raise RequestDataTooBig
        SessionAuthentication().enforce_csrf(request)


class SessionView(OpenView):
    @extend_schema(responses=SessionSerializer)
    def get(self, request: Request) -> Response:
        return session_of(request, request.user)

    @extend_schema(request=SignInSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        body = body_of(request, SignInSerializer)
        # In one spelling, so that the count of wrong passwords cannot be reset by changing case.
        username = User.normalize_username(body["username"])
        known = User.objects.filter(username__iexact=username).values_list("username", flat=True).first()
        locked = AxesProxyHandler.is_locked(request._request, {"username": known or username})
        user = auth.authenticate(request._request, username=known or username, password=body["password"])
        if not isinstance(user, User):
            # An unknown name may be a password typed in the wrong box, and tries while locked are endless.
            if known and not locked:
                audit.record(request._request, None, f"Failed to sign in as {known}")
            raise InputError("The username or the password is wrong.")
        return sign_in(request, user, "Signed in")

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        auth.logout(request._request)
        return Response(status=204)


class SetupView(OpenView):
    @extend_schema(request=SetupSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        user = accounts.create_first_administrator(**body_of(request, SetupSerializer))
        return sign_in(request, user, "Became the first administrator")


class InvitationView(OpenView):
    @extend_schema(request=InvitationSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        user = accounts.accept_invitation(**body_of(request, InvitationSerializer))
        return sign_in(request, user, "Chose a password through a link")


class PasswordView(APIView):
    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Signs the user out everywhere else."""
        user, body = user_of(request), body_of(request, PasswordChangeSerializer)
        if not auth.authenticate(request._request, username=user.username, password=body["current_password"]):
            raise InputError("The current password is wrong.")
        accounts.set_password(user, body["password"])
        audit.record(request._request, user, "Changed their password")
        auth.update_session_auth_hash(request._request, user)
        return Response(status=204)
