"""Every write to people, tokens and invitations."""

import hashlib
import os
import secrets
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from axes.utils import reset as lift_lockout
from celery import current_app
from django.contrib.auth.hashers import make_password
from django.db import OperationalError
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from gonggong.accounts.models import FirstAdmin, Invitation, Token, User
from gonggong.system import broadcast
from gonggong.system.audit import audit
from gonggong.system.db import after_commit, writing
from gonggong.system.errors import Refusal
from gonggong.system.names import name_key


def digest(secret: str) -> str:
    """Our secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def new_user(username: str, password: str, language: str = "") -> User:
    """Not yet saved: hashing is slow, and must not happen inside a transaction."""
    return User(username=username, username_key=name_key(username), password=make_password(password), language=language)


def register(user: User, by: User | None = None) -> User:
    with writing():
        if User.objects.filter(username_key=user.username_key).exists():
            raise Refusal(409, "username_taken", username=user.username)
        user.save(force_insert=True)
        audit("user_added", by or user, name=user.username)
    return user


def setup_token() -> str | None:
    """The token of the set-up link, until that has been used."""
    if FirstAdmin.objects.exists():
        return None
    return os.environ.get("GONGGONG_SETUP_TOKEN") or salted_hmac("setup", "", algorithm="sha256").hexdigest()[:32]


def check_setup_token(token: str) -> None:
    expected = setup_token()
    if expected is None:
        raise Refusal(409, "setup_done")
    if not secrets.compare_digest(token.encode(), expected.encode()):
        raise Refusal(403, "wrong_setup_token")


def register_first_admin(token: str, user: User) -> None:
    with writing():
        check_setup_token(token)
        user.is_admin = True
        FirstAdmin.objects.create(user=register(user))


def change_user(user: User, admin: User | None = None, **changes: Any) -> None:
    if "password" in changes:
        changes["password"] = make_password(changes["password"])
    with writing():
        for field, value in changes.items():
            if admin and getattr(user, field) != value:
                kind = "password" if field == "password" else f"{field}_{'on' if value else 'off'}"
                audit("user_changed", admin, name=user.username, kind=kind)
            setattr(user, field, value)
        user.save(update_fields=list(changes))
        if not User.objects.filter(is_admin=True, is_active=True).exists():
            raise Refusal(409, "last_admin")
        if not user.is_active:  # their machines and runs are cut off now, not at the next sweep
            after_commit(partial(current_app.send_task, "sweep", ignore_result=True))
        broadcast.account_changed(user.id)


def administer_user(user: User, admin: User, **changes: Any) -> None:
    """A reset may follow a theft, so it also revokes the person's tokens."""
    change_user(user, admin, **changes)
    if "password" in changes:
        with writing():
            lift_lockout(username=user.username_key)
            revoke_tokens(user, user.token_set.all())


def create_token(user: User, name: str = "", **limits: Any) -> tuple[Token, str]:
    secret = f"gg_{secrets.token_urlsafe(32)}"
    with writing():
        return Token.objects.create(user=user, name=name, digest=digest(secret), **limits), secret


def note_token_use(token: Token) -> None:
    """To the hour, so that reading does not turn into writing."""
    now = timezone.now()
    if not token.last_used_at or now - token.last_used_at > timedelta(hours=1):
        with suppress(OperationalError), writing():  # a full disk must not stop people reading
            Token.objects.filter(id=token.id).update(last_used_at=now)


def revoke_tokens(user: User, tokens: QuerySet[Token]) -> int:
    with writing():
        broadcast.account_changed(user.id)
        return tokens.delete()[0]


def usable_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(
        expires_at__gt=timezone.now(), uses__lt=F("max_uses"), inviter__is_active=True, inviter__is_admin=True
    )


def find_invitation(code: str) -> Invitation:
    if invitation := usable_invitations().filter(digest=digest(code)).first():
        return invitation
    raise Refusal(404, "invitation_unusable")


def create_invitation(inviter: User, *, group: str, days: int, max_uses: int) -> tuple[Invitation, str]:
    code = secrets.token_urlsafe(24)
    expires_at = timezone.now() + timedelta(days=days)
    with writing():
        invitation = Invitation.objects.create(
            inviter=inviter, digest=digest(code), group=group, expires_at=expires_at, max_uses=max_uses
        )
    return invitation, code


def use_invitation(invitation: Invitation, user: User) -> None:
    with writing():
        if not usable_invitations().filter(id=invitation.id).update(uses=F("uses") + 1):
            raise Refusal(404, "invitation_unusable")
        register(user)


def revoke_invitation(invitation: Invitation) -> None:
    with writing():
        invitation.delete()
