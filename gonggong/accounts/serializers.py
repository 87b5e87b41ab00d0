from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gonggong.accounts.models import Invitation, Token, User
from gonggong.system.db import ID_PATTERN
from gonggong.system.http import Shape
from gonggong.system.language import Language, current_language
from gonggong.system.names import MAX_NAME, NameField


def password_field(min_length: int = 8) -> serializers.CharField:
    return serializers.CharField(min_length=min_length, max_length=256, trim_whitespace=False)


class UserSerializer(serializers.ModelSerializer[User]):
    language = serializers.SerializerMethodField()

    class Meta:
        model = User
        fields = read_only_fields = ["id", "username", "is_admin", "can_host", "is_active", "is_guest", "language"]

    @extend_schema_field(serializers.ChoiceField(Language.choices))
    def get_language(self, user: User) -> str:
        return user.language or current_language()


class SessionSerializer(Shape):
    user = UserSerializer(allow_null=True)
    setup_needed = serializers.BooleanField()
    public_url = serializers.CharField(allow_null=True)  # what links should start with


class SignInSerializer(Shape):
    username = serializers.CharField(max_length=MAX_NAME)
    password = password_field(min_length=1)


class NewUserSerializer(Shape):
    username = NameField()
    password = password_field()
    language = serializers.ChoiceField(Language.choices, required=False)


class UserChangesSerializer(Shape):
    is_admin = serializers.BooleanField()
    can_host = serializers.BooleanField()
    is_active = serializers.BooleanField()
    password = password_field()


class PreferencesSerializer(Shape):
    language = serializers.ChoiceField(Language.choices)


class PasswordChangeSerializer(Shape):
    old_password = password_field(min_length=1)
    password = password_field()


class NewTokenSerializer(Shape):
    username = serializers.CharField(max_length=MAX_NAME, required=False)
    password = serializers.CharField(max_length=256, trim_whitespace=False, required=False)
    name = serializers.CharField(max_length=MAX_NAME, allow_blank=True, required=False)
    groups = serializers.ListField(
        child=serializers.RegexField(rf"^{ID_PATTERN}$"), min_length=1, max_length=100, allow_null=True, required=False
    )
    read_only = serializers.BooleanField(required=False)  # type: ignore[assignment]


class TokenSerializer(serializers.ModelSerializer[Token]):
    groups = serializers.ListField(child=serializers.CharField(), read_only=True, allow_null=True)

    class Meta:
        model = Token
        fields = read_only_fields = ["id", "name", "groups", "read_only", "created_at", "last_used_at"]


class CreatedTokenSerializer(TokenSerializer):
    token = serializers.CharField()

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    group = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        fields = read_only_fields = ["id", "inviter", "group", "created_at", "expires_at", "max_uses", "uses"]

    def get_group(self, invitation: Invitation) -> str | None:
        return invitation.group or None
