"""Who is calling: a program with a token, or a browser with a session."""

from typing import Any

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request

from gonggong.accounts import actions, limits
from gonggong.accounts.models import Token, User
from gonggong.system import broadcast
from gonggong.system.db import writing
from gonggong.system.errors import Refusal, error_response
from gonggong.system.language import current_language, use_language
from gonggong.system.names import name_key


def caller(request: Request) -> User:
    if isinstance(request.user, User):
        return request.user
    raise Refusal(401, "not_signed_in")


def _bearer(request: HttpRequest) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _token_user(secret: str) -> User | None:
    token = Token.objects.select_related("user").filter(digest=actions.digest(secret), user__is_active=True).first()
    if not token:
        return None
    actions.note_token_use(token)
    if token.read_only or token.groups is not None:
        token.user.limited_by = token
    return token.user


def _answer_in_own_language(user: User) -> tuple[User, None]:
    if user.language:
        use_language(user.language)
    return user, None


def _from_another_site(request: HttpRequest) -> bool:
    origin = request.headers.get("Origin")
    if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
        return False
    return origin.partition("://")[2] != request.headers.get("Host")


class Bearer(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        secret = _bearer(request)
        if secret is None:
            return None
        if user := _token_user(secret):
            _answer_in_own_language(user)
            limits.check_call(user, (request.parser_context or {}).get("view"), request.method or "")
            return user, None
        raise Refusal(401, "invalid_token")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class Session(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        try:
            found = super().authenticate(request)
        except PermissionDenied:
            raise Refusal(403, "csrf_failed") from None
        return _answer_in_own_language(found[0]) if found else None


def socket_user(handshake: HttpRequest) -> User | None:
    """A browser sends its cookie whichever page opens the socket, so the page must be ours."""
    if (secret := _bearer(handshake)) is not None:
        return _token_user(secret)
    if _from_another_site(handshake):
        return None
    handshake.session = SessionStore(handshake.COOKIES.get(settings.SESSION_COOKIE_NAME))
    user = auth.get_user(handshake)
    return user if isinstance(user, User) else None


def check_password(request: Request, username: str, password: str) -> User:
    """Counts failures towards the lockout of this name from this address."""
    if user := auth.authenticate(request._request, username=name_key(username), password=password):
        lift_lockout(username=user.username_key, ip=request.META.get("REMOTE_ADDR"))
        return user
    raise Refusal(401, "wrong_password")


def locked_out(request: HttpRequest, response: HttpResponse, credentials: object) -> HttpResponse:
    """What axes's middleware answers in place of `wrong_password`."""
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    return error_response(429, "locked_out", minutes=seconds // 60, retry_after=seconds)


def sign_in(request: Request, user: User) -> None:
    auth.login(request._request, user, backend="django.contrib.auth.backends.ModelBackend")
    if not user.language and "Accept-Language" in request.headers:
        actions.change_user(user, language=current_language())


def sign_out(request: Request) -> None:
    user = caller(request)
    auth.logout(request._request)
    broadcast.account_changed(user.id)


def change_password(request: Request, password: str) -> None:
    """Ends every session but this one, which is saved first so that its socket outlives the change."""
    user = caller(request)
    user.set_password(password)
    with writing():
        if auth.HASH_SESSION_KEY in request.session:
            request.session[auth.HASH_SESSION_KEY] = user.get_session_auth_hash()
            request.session.save()
        user.save(update_fields=["password"])
        broadcast.account_changed(user.id)


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = Bearer
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class CookieScheme(SessionScheme):  # type: ignore[no-untyped-call]
    target_class = "gonggong.accounts.authentication.Session"
