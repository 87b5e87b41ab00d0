import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import gonggong.runs.models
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
            name="Run",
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
                ("request", models.TextField()),
                ("command", models.CharField(blank=True, max_length=8)),
                ("model", models.CharField(blank=True, max_length=200)),
                (
                    "mode_limit",
                    models.CharField(
                        blank=True, choices=[("ask", "Ask"), ("auto", "Auto"), ("yolo", "Yolo")], max_length=8
                    ),
                ),
                ("scheduled", models.BooleanField(default=False)),
                ("door", models.CharField(blank=True, max_length=16)),
                ("urgent", models.BooleanField(default=False)),
                ("background", models.JSONField(default=gonggong.runs.models.no_background)),
                ("chain", models.CharField(blank=True, db_index=True, max_length=32)),
                ("hop", models.PositiveSmallIntegerField(default=0)),
                ("left_at", models.JSONField(default=dict)),
                ("terminal", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("waiting_machine", "Waiting Machine"),
                            ("running", "Running"),
                            ("waiting_approval", "Waiting Approval"),
                            ("waiting_answer", "Waiting Answer"),
                            ("paused", "Paused"),
                            ("completed", "Completed"),
                            ("failed", "Failed"),
                            ("stopped", "Stopped"),
                            ("voided", "Voided"),
                            ("refused", "Refused"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("stopping", models.BooleanField(default=False)),
                ("reason", models.JSONField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("active_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("unreachable_since", models.DateTimeField(null=True)),
                ("turn", models.PositiveSmallIntegerField(default=0)),
                ("resumes_at", models.DateTimeField(null=True)),
                ("paused_at", models.DateTimeField(null=True)),
                ("paused_seconds", models.FloatField(default=0)),
                ("session", models.TextField(blank=True)),
                ("opened_session", models.BooleanField(default=False)),
                ("apart", models.BooleanField(default=False)),
                ("last_report", models.PositiveIntegerField(default=0)),
                ("reply", models.TextField(blank=True)),
                ("reply_part", models.PositiveIntegerField(default=0)),
                ("step", models.JSONField(null=True)),
                ("plan", models.JSONField(default=list)),
                ("notices", models.JSONField(default=list)),
                ("commands", models.JSONField(default=list)),
                ("command_count", models.PositiveIntegerField(default=0)),
                ("approval_count", models.PositiveIntegerField(default=0)),
                ("question_count", models.PositiveIntegerField(default=0)),
                ("diff", models.JSONField(null=True)),
                ("diff_turn", models.PositiveSmallIntegerField(default=0)),
                ("pruned", models.BooleanField(default=False)),
                (
                    "bot",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="bots.bot"
                    ),
                ),
                (
                    "card",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="run", to="groups.message"
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="groups.group",
                    ),
                ),
                (
                    "machine",
                    models.ForeignKey(
                        db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to="bots.machine"
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="runs.run"
                    ),
                ),
                (
                    "requester",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL),
                ),
                (
                    "retry_of",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="retried_as", to="runs.run"
                    ),
                ),
                (
                    "seat",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="runs", to="bots.seat"
                    ),
                ),
                (
                    "trigger",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="triggered", to="groups.message"
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to="bots.workspace"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Question",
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
                ("key", models.TextField()),
                ("number", models.PositiveIntegerField()),
                ("expires_at", models.DateTimeField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("answered", "Answered"),
                            ("expired", "Expired"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("questions", models.JSONField()),
                ("answers", models.JSONField(default=list)),
                (
                    "answered_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to="groups.group"),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Handoff",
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
                ("index", models.PositiveSmallIntegerField()),
                ("task", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("started", "Started"), ("dropped", "Dropped")],
                        default="pending",
                        max_length=8,
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="bots.seat"),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="handoffs",
                        to="runs.run",
                    ),
                ),
                (
                    "started",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="runs.run"
                    ),
                ),
            ],
            options={
                "ordering": ["index"],
            },
        ),
        migrations.CreateModel(
            name="ChangedFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("old_path", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("added", "Added"),
                            ("modified", "Modified"),
                            ("deleted", "Deleted"),
                            ("renamed", "Renamed"),
                        ],
                        max_length=8,
                    ),
                ),
                ("added", models.PositiveBigIntegerField()),
                ("removed", models.PositiveBigIntegerField()),
                ("binary", models.BooleanField()),
                ("patch", models.TextField(blank=True)),
                ("truncated", models.BooleanField()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changed_files", to="runs.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Approval",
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
                ("key", models.TextField()),
                ("number", models.PositiveIntegerField()),
                ("expires_at", models.DateTimeField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("allowed", "Allowed"),
                            ("denied", "Denied"),
                            ("expired", "Expired"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("kind", models.TextField()),
                ("title", models.TextField(blank=True)),
                ("preview", models.TextField(blank=True)),
                ("truncated", models.BooleanField(default=False)),
                ("why", models.JSONField(null=True)),
                ("dangerous", models.BooleanField(default=False)),
                ("scope", models.JSONField(null=True)),
                (
                    "decision",
                    models.CharField(
                        blank=True,
                        choices=[("once", "Once"), ("session", "Session"), ("always", "Always"), ("deny", "Deny")],
                        max_length=8,
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to="groups.group"),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="approvals",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Addition",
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
                ("request", models.TextField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("append", "Append"), ("steer", "Steer"), ("collect", "Collect")], max_length=8
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("taken", "Taken"),
                            ("requeued", "Requeued"),
                            ("dropped", "Dropped"),
                        ],
                        default="pending",
                        max_length=8,
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="additions", to="groups.message"
                    ),
                ),
                (
                    "sender",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="additions",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Step",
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
                ("key", models.TextField()),
                ("number", models.PositiveIntegerField()),
                ("kind", models.TextField()),
                (
                    "status",
                    models.CharField(
                        choices=[("running", "Running"), ("completed", "Completed"), ("failed", "Failed")],
                        max_length=16,
                    ),
                ),
                ("title", models.TextField(blank=True)),
                ("command", models.TextField(blank=True)),
                ("paths", models.JSONField(default=list)),
                ("output", models.TextField(blank=True)),
                ("exit_code", models.BigIntegerField(null=True)),
                ("changes", models.JSONField(default=list)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="steps", to="runs.run"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["group", "id"], name="runs_of_group"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["group", "state"], name="active_in_group"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["seat", "state"], name="active_on_seat"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["bot", "state"], name="active_for_bot"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("pruned", False)), fields=["id"], name="runs_with_details"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(condition=models.Q(("opened_session", True)), fields=["session"], name="opening_runs"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["running", "waiting_approval", "waiting_answer"])),
                fields=("seat",),
                name="one_live_run_a_seat",
            ),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(fields=["state", "group"], name="question_pending"),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(fields=("run", "key"), name="question_asked_once"),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(fields=("group", "number"), name="question_number"),
        ),
        migrations.AddConstraint(
            model_name="handoff",
            constraint=models.UniqueConstraint(fields=("run", "index"), name="handed_off_once"),
        ),
        migrations.AddIndex(
            model_name="approval",
            index=models.Index(fields=["state", "group"], name="approval_pending"),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=models.UniqueConstraint(fields=("run", "key"), name="approval_asked_once"),
        ),
        migrations.AddConstraint(
            model_name="approval",
            constraint=models.UniqueConstraint(fields=("group", "number"), name="approval_number"),
        ),
        migrations.AddConstraint(
            model_name="addition",
            constraint=models.UniqueConstraint(fields=("run", "message"), name="added_once"),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(fields=("run", "key"), name="step_once"),
        ),
    ]
