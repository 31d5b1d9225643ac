"""The people on this server, and one's own API tokens."""

from django.contrib.auth.validators import UnicodeUsernameValidator
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from granreview import accounts
from granreview.api.bodies import body_of
from granreview.models import ApiToken, User
from granreview.permissions import administrator_of, user_of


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
        administrator_of(request)
        return invited(accounts.add_user(**body_of(request, NewUserSerializer)))


class UserView(APIView):
    @extend_schema(request=UserChangeSerializer, responses=UserSerializer)
    def patch(self, request: Request, user_id: int) -> Response:
        administrator_of(request)
        user = get_object_or_404(User, pk=user_id)
        accounts.change_user(user, **body_of(request, UserChangeSerializer, partial=True))
        return Response(UserSerializer(user).data)


class UserLinkView(APIView):
    @extend_schema(request=None, responses={201: InvitedUserSerializer})
    def post(self, request: Request, user_id: int) -> Response:
        administrator_of(request)
        return invited(get_object_or_404(User, pk=user_id))


class TokensView(APIView):
    @extend_schema(responses=ApiTokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(ApiTokenSerializer(user_of(request).api_tokens.all(), many=True).data)

    @extend_schema(request=ApiTokenSerializer, responses={201: NewApiTokenSerializer})
    def post(self, request: Request) -> Response:
        token, secret = accounts.add_api_token(user_of(request), **body_of(request, ApiTokenSerializer))
        return Response(NewApiTokenSerializer({"token": token, "secret": secret}).data, 201)


class TokenView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        get_object_or_404(user_of(request).api_tokens, pk=token_id).delete()
        return Response(status=204)
