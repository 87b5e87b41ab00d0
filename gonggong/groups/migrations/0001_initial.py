import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import gonggong.system.db


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Group",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=gonggong.system.db.new_id,
                        editable=False,
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "kind",
                    models.CharField(choices=[("group", "Group"), ("direct", "Direct")], default="group", max_length=8),
                ),
                ("name", models.CharField(blank=True, max_length=64)),
                ("language", models.CharField(choices=[("en", "En"), ("zh", "Zh")], max_length=8)),
                ("pair", models.CharField(blank=True, max_length=65)),
                ("seq", models.BigIntegerField(default=0)),
                ("message_count", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "group", "seq", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("seq", models.BigIntegerField()),
                ("type", models.CharField(max_length=32)),
                ("ref", models.CharField(max_length=32)),
                (
                    "group",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to="groups.group"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=gonggong.system.db.new_id,
                        editable=False,
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("kind", models.CharField(choices=[("user", "User"), ("bot", "Bot")], max_length=8)),
                ("subject", models.CharField(max_length=32)),
                ("name", models.CharField(max_length=72)),
                ("name_key", models.TextField()),
                ("is_admin", models.BooleanField(default=False)),
                ("active", models.BooleanField(default=True)),
                ("read_seq", models.BigIntegerField(default=0)),
                ("read_count", models.BigIntegerField(default=0)),
                (
                    "group",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="groups.group",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=gonggong.system.db.new_id,
                        editable=False,
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("seq", models.BigIntegerField()),
                ("said_seq", models.BigIntegerField()),
                ("count", models.BigIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("text", "Text"), ("run", "Run"), ("command", "Command"), ("notice", "Notice")],
                        max_length=8,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("notice", models.JSONField(null=True)),
                ("aside", models.JSONField(null=True)),
                ("client_id", models.CharField(max_length=128, null=True)),
                ("origin", models.CharField(blank=True, max_length=16)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("mentions", models.JSONField(default=list)),
                ("buttons", models.JSONField(default=list)),
                ("reactions", models.JSONField(default=dict)),
                ("recalled", models.BooleanField(default=False)),
                ("hidden", models.BooleanField(default=False)),
                (
                    "author",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="groups.member"),
                ),
                (
                    "group",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="groups.group",
                    ),
                ),
                (
                    "quote",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="quoted_by",
                        to="groups.message",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="group",
            name="last_message",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="groups.message"
            ),
        ),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=gonggong.system.db.new_id,
                        editable=False,
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("position", models.PositiveSmallIntegerField(default=0)),
                ("name", models.TextField()),
                ("size", models.BigIntegerField()),
                ("image_type", models.CharField(blank=True, max_length=16)),
                ("width", models.PositiveIntegerField(null=True)),
                ("height", models.PositiveIntegerField(null=True)),
                (
                    "group",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to="groups.group"),
                ),
                (
                    "uploader",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="groups.member"),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="attachments",
                        to="groups.message",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=gonggong.system.db.new_id,
                        editable=False,
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("mention", "Mention"), ("failed", "Failed"), ("expired", "Expired")], max_length=8
                    ),
                ),
                ("seen", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alerts",
                        to="groups.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(choices=[("message", "Message"), ("file", "File"), ("run", "Run")], max_length=8),
                ),
                ("ref", models.CharField(max_length=32)),
                ("message", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="groups.message")),
            ],
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("group", "subject"), name="member_once"),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(
                condition=models.Q(("active", True)), fields=("group", "name_key"), name="name_once"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["author", "created_at"], name="recent_sends"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["group", "said_seq"], name="order_of_saying"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("group", "seq"), name="message_order"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(fields=("author", "client_id"), name="send_once"),
        ),
        migrations.AddConstraint(
            model_name="group",
            constraint=models.UniqueConstraint(
                condition=models.Q(("pair", ""), _negated=True), fields=("pair",), name="one_chat_a_pair"
            ),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["user", "id"], name="inbox_order"),
        ),
        migrations.AddIndex(
            model_name="alert",
            index=models.Index(fields=["user", "seen"], name="unseen_alerts"),
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(fields=("message", "user", "kind"), name="alerted_once"),
        ),
    ]
