from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models

from gonggong.system.language import Language
from gonggong.system.models import Record
from gonggong.system.names import MAX_NAME, name_key


class Users(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username_key=name_key(username or ""))


class User(Record, AbstractBaseUser):
    username = models.CharField(max_length=MAX_NAME, unique=True)
    username_key = models.TextField(unique=True)
    is_admin = models.BooleanField(default=False)
    can_host = models.BooleanField(default=False)  # an admin's grant to put bots on a hosted machine
    is_active = models.BooleanField(default=True)
    language = models.CharField(max_length=8, choices=Language, blank=True)  # blank until a browser signs in

    limited_by: "Token | None" = None  # not stored: the limited token with which this call was made

    objects: ClassVar[Users] = Users()
    USERNAME_FIELD = "username"

    @property
    def is_guest(self) -> bool:
        """Known only through an IM."""
        return not self.has_usable_password()

    @property
    def only_groups(self) -> list[str] | None:
        return self.limited_by.groups if self.limited_by else None

    @property
    def may_host(self) -> bool:
        return self.is_admin or self.can_host


class FirstAdmin(models.Model):
    """Its only row marks the set-up as done."""

    id = models.IntegerField(primary_key=True, default=1)
    user = models.OneToOneField(User, models.PROTECT)


class Token(Record):
    user = models.ForeignKey(User, models.CASCADE)
    name = models.CharField(max_length=MAX_NAME, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    last_used_at = models.DateTimeField(null=True)
    groups = models.JSONField(null=True)  # ids; None: all of its person's
    read_only = models.BooleanField(default=False)


class Invitation(Record):
    inviter = models.ForeignKey(User, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    group = models.CharField(max_length=32, blank=True)  # the id of a group to join; groups are a layer above
    expires_at = models.DateTimeField()
    max_uses = models.PositiveIntegerField()
    uses = models.PositiveIntegerField(default=0)
