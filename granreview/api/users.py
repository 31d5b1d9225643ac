"""The people on this server, and one's own API tokens."""

from django.contrib.auth.validators import UnicodeUsernameValidator
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from granreview import accounts, audit
from granreview.api.bodies import body_of
from granreview.errors import InputError
from granreview.models import ApiToken, User
from granreview.permissions import administrator_of, user_of

CHANGE_SUMMARIES = {
    ("is_active", True): "Activated {}",
    ("is_active", False): "Deactivated {}",
    ("is_administrator", True): "Made {} an administrator",
    ("is_administrator", False): "Removed {} as an administrator",
}


class UserSerializer(serializers.ModelSerializer):
    display_name = serializers.CharField(read_only=True)

    class Meta:
        model = User
        fields = read_only_fields = [
            "id",
            "username",
            "name",
            "display_name",
            "is_administrator",
            "is_active",
        ]


class NewPersonSerializer(serializers.Serializer):
    username = serializers.CharField(max_length=150, validators=[UnicodeUsernameValidator()])
    name = serializers.CharField(max_length=150, required=False, allow_blank=True)


class NewUserSerializer(NewPersonSerializer):
    is_administrator = serializers.BooleanField(required=False)


class UserChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["name", "is_administrator", "is_active"]


class InvitedUserSerializer(serializers.Serializer):
    user = UserSerializer()
    link = serializers.CharField(help_text="A path on this server at which the user chooses a password")


class ApiTokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at"]


class NewApiTokenSerializer(serializers.Serializer):
    token = ApiTokenSerializer()
    secret = serializers.CharField(help_text="Shown only now. Send it as `Authorization: Bearer SECRET`.")


def invited(user: User) -> Response:
    return Response(InvitedUserSerializer({"user": user, "link": accounts.invitation_link(user)}).data, 201)


class UsersView(APIView):
    @extend_schema(responses=UserSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(UserSerializer(User.objects.all(), many=True).data)

    @extend_schema(request=NewUserSerializer, responses={201: InvitedUserSerializer})
    def post(self, request: Request) -> Response:
        actor = administrator_of(request)
        user = accounts.add_user(**body_of(request, NewUserSerializer))
        standing = " as an administrator" if user.is_administrator else ""
        audit.record(request._request, actor, f"Invited {user.username}{standing}")
        return invited(user)


class UserView(APIView):
    @extend_schema(request=UserChangeSerializer, responses=UserSerializer)
    def patch(self, request: Request, user_id: int) -> Response:
        actor, user = administrator_of(request), get_object_or_404(User, pk=user_id)
        changes = body_of(request, UserChangeSerializer, partial=True)
        accounts.change_user(user, **changes)
        for change in changes.items():
            summary = CHANGE_SUMMARIES.get(change, "Changed the name of {}")
            audit.record(request._request, actor, summary.format(user.username))
        return Response(UserSerializer(user).data)


class UserLinkView(APIView):
    @extend_schema(request=None, responses={201: InvitedUserSerializer})
    def post(self, request: Request, user_id: int) -> Response:
        actor, user = administrator_of(request), get_object_or_404(User, pk=user_id)
        if not user.is_active:
            raise InputError(f"{user.display_name} is deactivated; activate them first.")
        audit.record(request._request, actor, f"Made a new-password link for {user.username}")
        return invited(user)


class TokensView(APIView):
    @extend_schema(responses=ApiTokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(ApiTokenSerializer(user_of(request).api_tokens.all(), many=True).data)

    @extend_schema(request=ApiTokenSerializer, responses={201: NewApiTokenSerializer})
    def post(self, request: Request) -> Response:
        token, secret = accounts.add_api_token(user_of(request), **body_of(request, ApiTokenSerializer))
        audit.record(request._request, token.user, f"Made the API token “{token.name}”")
        return Response(NewApiTokenSerializer({"token": token, "secret": secret}).data, 201)


class TokenView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        token = get_object_or_404(user_of(request).api_tokens, pk=token_id)
        token.delete()
        audit.record(request._request, token.user, f"Revoked the API token “{token.name}”")
        return Response(status=204)
