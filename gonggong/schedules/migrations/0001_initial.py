import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import gonggong.system.db


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("bots", "0001_initial"),
        ("groups", "0001_initial"),
        ("runs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Schedule",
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
                ("number", models.PositiveIntegerField()),
                ("task", models.TextField()),
                (
                    "mode_limit",
                    models.CharField(
                        blank=True, choices=[("ask", "Ask"), ("auto", "Auto"), ("yolo", "Yolo")], max_length=8
                    ),
                ),
                ("cron", models.TextField(blank=True)),
                ("at", models.DateTimeField(null=True)),
                ("time_zone", models.CharField(max_length=64)),
                ("due", models.DateTimeField(db_index=True, null=True)),
                ("reason", models.JSONField(null=True)),
                ("awaiting", models.BooleanField(default=False)),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                (
                    "group",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="schedules",
                        to="groups.group",
                    ),
                ),
                (
                    "last_run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="runs.run"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "seat",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="bots.seat"),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("awaiting", True)), fields=["id"], name="schedules_awaiting")
                ],
                "constraints": [models.UniqueConstraint(fields=("group", "number"), name="schedule_number")],
            },
        ),
    ]
