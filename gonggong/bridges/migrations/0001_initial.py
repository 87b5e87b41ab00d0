import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import gonggong.system.db


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("bots", "0001_initial"),
        ("groups", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Connection",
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
                ("platform", models.CharField(max_length=16)),
                ("name", models.CharField(max_length=64)),
                ("language", models.CharField(choices=[("en", "En"), ("zh", "Zh")], max_length=8)),
                ("account", models.TextField(blank=True)),
                ("credentials", models.TextField(blank=True)),
                ("memory", models.TextField(blank=True)),
                ("revision", models.PositiveIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("connecting", "Connecting"),
                            ("awaiting_scan", "Awaiting Scan"),
                            ("online", "Online"),
                            ("degraded", "Degraded"),
                            ("expired", "Expired"),
                            ("error", "Error"),
                            ("stopped", "Stopped"),
                        ],
                        default="connecting",
                        max_length=16,
                    ),
                ),
                ("reason", models.JSONField(null=True)),
                ("scan", models.JSONField(null=True)),
                ("received", models.BigIntegerField(default=0)),
                ("sent", models.BigIntegerField(default=0)),
                ("failed", models.BigIntegerField(default=0)),
                ("last_event_at", models.DateTimeField(null=True)),
                ("allow_all", models.BooleanField(default=False)),
                ("pairing", models.BooleanField(default=True)),
                ("users", models.JSONField(default=list)),
                ("groups", models.JSONField(default=list)),
                ("admins", models.JSONField(default=list)),
                ("approvers", models.JSONField(default=list)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Chat",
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
                ("remote_id", models.TextField()),
                ("kind", models.CharField(choices=[("direct", "Direct"), ("group", "Group")], max_length=8)),
                ("name", models.TextField(blank=True)),
                ("heard_at", models.FloatField(default=0)),
                ("prompted_only", models.BooleanField(default=False)),
                ("takes_unprompted", models.BooleanField(null=True)),
                (
                    "connection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chats",
                        to="bridges.connection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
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
                        choices=[
                            ("message", "Message"),
                            ("run", "Run"),
                            ("approval", "Approval"),
                            ("question", "Question"),
                            ("reactions", "Reactions"),
                            ("notice", "Notice"),
                            ("outside", "Outside"),
                        ],
                        max_length=16,
                    ),
                ),
                ("ref", models.CharField(max_length=32)),
                ("notice", models.JSONField(null=True)),
                ("given", models.JSONField(null=True)),
                ("essential", models.BooleanField(default=True)),
                ("due", models.BigIntegerField(null=True)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("live", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("held", "Held"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("unknown", "Unknown"),
                            ("skipped", "Skipped"),
                        ],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("reason", models.JSONField(null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("retry_at", models.DateTimeField(null=True)),
                ("parts", models.JSONField(default=dict)),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="bridges.chat",
                    ),
                ),
                (
                    "digest_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="merged",
                        to="bridges.delivery",
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="groups.group",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="groups.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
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
                ("remote_id", models.TextField()),
                ("name", models.TextField(blank=True)),
                ("pairing_code", models.CharField(blank=True, max_length=16)),
                ("pairing_until", models.DateTimeField(null=True)),
                (
                    "connection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to="bridges.connection",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="chat",
            name="person",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="chats", to="bridges.identity"
            ),
        ),
        migrations.AddField(
            model_name="chat",
            name="speakers",
            field=models.ManyToManyField(related_name="+", to="bridges.identity"),
        ),
        migrations.CreateModel(
            name="Inbound",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("lane", models.TextField()),
                ("body", models.TextField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "connection",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="bridges.connection"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LinkCode",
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
                ("digest", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "group",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="groups.group"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RemoteMessage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("remote_id", models.TextField(db_index=True)),
                ("alias", models.BooleanField(default=False)),
                ("theirs", models.BooleanField(default=False)),
                ("in_thread", models.BooleanField(default=False)),
                ("reactions", models.JSONField(default=list)),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bridges.chat"
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="copies",
                        to="groups.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReplyToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.TextField()),
                ("expires_at", models.DateTimeField()),
                ("left", models.IntegerField()),
                ("numbered", models.PositiveIntegerField(default=0)),
                (
                    "chat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to="bridges.chat"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Route",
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
                ("position", models.IntegerField()),
                (
                    "chat_kind",
                    models.CharField(blank=True, choices=[("direct", "Direct"), ("group", "Group")], max_length=8),
                ),
                ("chat", models.TextField(blank=True)),
                ("user", models.TextField(blank=True)),
                ("thread", models.TextField(blank=True)),
                ("workspace", models.JSONField(null=True)),
                ("model", models.CharField(blank=True, max_length=200)),
                (
                    "approval_mode",
                    models.CharField(
                        blank=True, choices=[("ask", "Ask"), ("auto", "Auto"), ("yolo", "Yolo")], max_length=8
                    ),
                ),
                ("accepted", models.BooleanField(default=False)),
                (
                    "bot",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="bots.bot"),
                ),
                (
                    "connection",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="bridges.connection"),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Link",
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
                ("own", models.BooleanField(default=False)),
                ("current", models.BooleanField(default=True)),
                (
                    "mirror",
                    models.CharField(choices=[("all", "All"), ("requests", "Requests")], default="all", max_length=8),
                ),
                ("seq", models.BigIntegerField()),
                (
                    "chat",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="bridges.chat",
                    ),
                ),
                (
                    "default_bot",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="bots.bot"
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="groups.group"
                    ),
                ),
                (
                    "route",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="bridges.route"),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="connection",
            constraint=models.UniqueConstraint(
                condition=models.Q(("account", ""), _negated=True), fields=("platform", "account"), name="bound_once"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(condition=models.Q(("due__isnull", False)), fields=["chat", "due"], name="outbox_order"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(condition=models.Q(("live", True)), fields=["chat"], name="live_cards"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["group", "id"], name="deliveries_of_group"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(condition=models.Q(("kind", "outside")), fields=["created_at"], name="outside_sends"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("chat", "kind", "ref"), name="delivered_once"),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(fields=("connection", "remote_id"), name="known_once"),
        ),
        migrations.AddConstraint(
            model_name="chat",
            constraint=models.UniqueConstraint(fields=("connection", "remote_id"), name="chat_once"),
        ),
        migrations.AddIndex(
            model_name="inbound",
            index=models.Index(
                condition=models.Q(("body__isnull", False)), fields=["connection", "lane", "id"], name="untaken"
            ),
        ),
        migrations.AddConstraint(
            model_name="inbound",
            constraint=models.UniqueConstraint(fields=("connection", "key"), name="received_once"),
        ),
        migrations.AddConstraint(
            model_name="remotemessage",
            constraint=models.UniqueConstraint(fields=("chat", "remote_id"), name="copied_once"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(fields=("chat", "group"), name="linked_once"),
        ),
    ]
