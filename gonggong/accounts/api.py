from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404
from django.middleware.csrf import get_token as set_csrf_cookie
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts import actions, authentication
from gonggong.accounts import serializers as shapes
from gonggong.accounts.authentication import caller
from gonggong.accounts.limits import MAY_GET
from gonggong.accounts.models import Token, User
from gonggong.system.errors import Refusal
from gonggong.system.http import IsAdmin, guarded, read


class TakesPassword(APIView):
    def perform_authentication(self, request: Request) -> None:
        """Left until the caller is asked for, so that a stale cookie or token cannot block a right password."""


class Session(TakesPassword):
    get_permissions = guarded(GET=AllowAny, POST=AllowAny)

    @extend_schema(responses=shapes.SessionSerializer)
    def get(self, request: Request) -> Response:
        set_csrf_cookie(request._request)
        user = request.user if request.user.is_authenticated else None
        session = {"user": user, "setup_needed": bool(actions.setup_token()), "public_url": settings.PUBLIC_URL or None}
        return Response(shapes.SessionSerializer(session).data)

    @extend_schema(request=shapes.SignInSerializer, responses=shapes.UserSerializer)
    def post(self, request: Request) -> Response:
        user = authentication.check_password(request, **read(shapes.SignInSerializer, request))
        authentication.sign_in(request, user)
        return Response(shapes.UserSerializer(user).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        authentication.sign_out(request)
        return Response(status=204)


class Me(APIView):
    limited_tokens = MAY_GET

    @extend_schema(responses=shapes.UserSerializer)
    def get(self, request: Request) -> Response:
        return Response(shapes.UserSerializer(caller(request)).data)

    @extend_schema(request=shapes.PreferencesSerializer, responses=shapes.UserSerializer)
    def patch(self, request: Request) -> Response:
        actions.change_user(caller(request), **read(shapes.PreferencesSerializer, request))
        return self.get(request)


class MyPassword(APIView):
    @extend_schema(request=shapes.PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        body = read(shapes.PasswordChangeSerializer, request)
        try:
            authentication.check_password(request, caller(request).username, body["old_password"])
        except Refusal as refusal:
            # A 401 would read as "signed out".
            raise (Refusal(403, "wrong_old_password") if refusal.status == 401 else refusal) from None
        authentication.change_password(request, body["password"])
        return Response(status=204)


class Users(ListAPIView[User]):
    get_permissions = guarded(POST=IsAdmin)
    serializer_class = shapes.UserSerializer
    queryset = User.objects.order_by("id")

    @extend_schema(request=shapes.NewUserSerializer, responses={201: shapes.UserSerializer})
    def post(self, request: Request) -> Response:
        user = actions.register(actions.new_user(**read(shapes.NewUserSerializer, request)), by=caller(request))
        return Response(shapes.UserSerializer(user).data, status=201)


class OneUser(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(request=shapes.UserChangesSerializer, responses=shapes.UserSerializer)
    def patch(self, request: Request, user_id: str) -> Response:
        user = get_object_or_404(User, id=user_id)
        actions.administer_user(user, caller(request), **read(shapes.UserChangesSerializer, request))
        return Response(shapes.UserSerializer(user).data)


class Tokens(TakesPassword, ListAPIView[Token]):
    get_permissions = guarded(POST=AllowAny)
    serializer_class = shapes.TokenSerializer

    def get_queryset(self) -> QuerySet[Token]:
        return caller(self.request).token_set.order_by("-id")

    @extend_schema(request=shapes.NewTokenSerializer, responses={201: shapes.CreatedTokenSerializer})
    def post(self, request: Request) -> Response:
        body = read(shapes.NewTokenSerializer, request)
        if "username" in body or "password" in body:
            user = authentication.check_password(request, **read(shapes.SignInSerializer, request))
        else:
            user = caller(request)
        wanted = {field: body[field] for field in ("name", "groups", "read_only") if field in body}
        token, secret = actions.create_token(user, **wanted)
        return Response({**shapes.TokenSerializer(token).data, "token": secret}, status=201)


class OneToken(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: str) -> Response:
        user = caller(request)
        if not actions.revoke_tokens(user, user.token_set.filter(id=token_id)):
            raise Http404
        return Response(status=204)


urlpatterns = [
    path("session", Session.as_view()),
    path("me", Me.as_view()),
    path("me/password", MyPassword.as_view()),
    path("users", Users.as_view()),
    path("users/<id:user_id>", OneUser.as_view()),
    path("tokens", Tokens.as_view()),
    path("tokens/<id:token_id>", OneToken.as_view()),
]
