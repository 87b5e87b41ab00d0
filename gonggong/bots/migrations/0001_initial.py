import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import gonggong.system.db


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("groups", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="WrongCode",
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
                ("address", models.TextField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Machine",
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
                ("name", models.CharField(max_length=255)),
                ("kind", models.CharField(choices=[("hosted", "Hosted"), ("bound", "Bound")], max_length=8)),
                ("inventory", models.JSONField(default=dict)),
                ("token_digest", models.CharField(blank=True, db_index=True, max_length=64)),
                ("revoked", models.BooleanField(default=False)),
                ("version", models.CharField(blank=True, max_length=64)),
                ("protocol", models.PositiveSmallIntegerField(null=True)),
                ("system", models.CharField(blank=True, max_length=64)),
                ("connection", models.CharField(blank=True, max_length=32)),
                ("last_seen_at", models.DateTimeField(null=True)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="machines",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Bot",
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
                ("name", models.CharField(max_length=64)),
                ("avatar", models.CharField(blank=True, max_length=16)),
                ("role", models.TextField(blank=True, max_length=8000)),
                ("agent", models.CharField(max_length=100)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("max_runs", models.PositiveSmallIntegerField(default=2)),
                (
                    "approval_mode",
                    models.CharField(
                        choices=[("ask", "Ask"), ("auto", "Auto"), ("yolo", "Yolo")], default="ask", max_length=8
                    ),
                ),
                (
                    "trigger_scope",
                    models.CharField(
                        choices=[("members", "Members"), ("list", "List"), ("owner", "Owner")],
                        default="members",
                        max_length=8,
                    ),
                ),
                ("deny_rules", models.JSONField(blank=True, default=list)),
                ("requesters_decide", models.BooleanField(default=False)),
                ("trusted_doors", models.JSONField(blank=True, default=list)),
                ("publishes_card", models.BooleanField(default=False)),
                ("card_description", models.CharField(blank=True, max_length=1000)),
                (
                    "skills",
                    models.CharField(
                        choices=[("prompt", "Prompt"), ("global", "Global"), ("off", "Off")],
                        default="prompt",
                        max_length=8,
                    ),
                ),
                ("require_mention", models.BooleanField(default=True)),
                ("daily_runs_per_person", models.PositiveIntegerField(blank=True, null=True)),
                ("daily_tokens_per_person", models.PositiveBigIntegerField(blank=True, null=True)),
                ("daily_runs", models.PositiveIntegerField(blank=True, null=True)),
                ("daily_tokens", models.PositiveBigIntegerField(blank=True, null=True)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("deleted", models.BooleanField(default=False)),
                ("approvers", models.ManyToManyField(blank=True, related_name="+", to=settings.AUTH_USER_MODEL)),
                (
                    "offered_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="bots", to=settings.AUTH_USER_MODEL
                    ),
                ),
                ("project_users", models.ManyToManyField(blank=True, related_name="+", to=settings.AUTH_USER_MODEL)),
                (
                    "stand_in",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="bots.bot",
                    ),
                ),
                ("trigger_list", models.ManyToManyField(blank=True, related_name="+", to=settings.AUTH_USER_MODEL)),
                ("trusted_bots", models.ManyToManyField(blank=True, related_name="+", to="bots.bot")),
                (
                    "machine",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to="bots.machine"),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="MachineCode",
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
                    "machine",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="bots.machine"),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="machine_codes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Parcel",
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
                ("frame", models.TextField()),
                ("machine", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="bots.machine")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PendingOrder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(default=gonggong.system.db.new_id, max_length=32)),
                ("body", models.JSONField()),
                ("machine", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="bots.machine")),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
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
                ("session", models.TextField(blank=True)),
                ("context", models.JSONField(null=True)),
                (
                    "queue_mode",
                    models.CharField(
                        choices=[
                            ("followup", "Followup"),
                            ("steer", "Steer"),
                            ("collect", "Collect"),
                            ("interrupt", "Interrupt"),
                        ],
                        default="followup",
                        max_length=16,
                    ),
                ),
                (
                    "mode_override",
                    models.CharField(
                        blank=True, choices=[("ask", "Ask"), ("auto", "Auto"), ("yolo", "Yolo")], max_length=8
                    ),
                ),
                ("undone", models.JSONField(default=list)),
                ("commands", models.JSONField(default=list)),
                ("steerable", models.BooleanField(default=True)),
                ("restart_seq", models.BigIntegerField(default=0)),
                ("restart_pending", models.BooleanField(default=False)),
                ("background_seq", models.BigIntegerField(default=0)),
                (
                    "bot",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="seats", to="bots.bot"),
                ),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="groups.group"
                    ),
                ),
                ("member", models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="groups.member")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Grant",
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
                ("kind", models.CharField(choices=[("session", "Session"), ("always", "Always")], max_length=8)),
                ("scope", models.JSONField(null=True)),
                (
                    "given_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "requester",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "seat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="bots.seat"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Workspace",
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
                        choices=[("empty", "Empty"), ("clone", "Clone"), ("directory", "Directory")], max_length=16
                    ),
                ),
                ("url", models.TextField(blank=True)),
                ("path", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("none", "None"),
                            ("preparing", "Preparing"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="preparing",
                        max_length=16,
                    ),
                ),
                ("progress", models.PositiveSmallIntegerField(null=True)),
                ("branch", models.TextField(blank=True)),
                ("reason", models.JSONField(null=True)),
                ("label", models.TextField(blank=True)),
                ("forgotten", models.BooleanField(default=False)),
                ("shared", models.BooleanField(default=False)),
                (
                    "machine",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="bots.machine",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="seat",
            name="default_workspace",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="bots.workspace"
            ),
        ),
        migrations.AddField(
            model_name="seat",
            name="workspace",
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to="bots.workspace"),
        ),
    ]
