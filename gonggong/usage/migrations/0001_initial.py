import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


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
            name="Baseline",
            fields=[
                (
                    "seat",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="bots.seat",
                    ),
                ),
                ("session", models.TextField()),
                ("totals", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        serialize=False,
                        to="runs.run",
                    ),
                ),
                ("agent", models.CharField(max_length=100)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("started_at", models.DateTimeField(db_index=True)),
                ("state", models.CharField(default="running", max_length=16)),
                ("seconds", models.FloatField(null=True)),
                ("input_tokens", models.BigIntegerField(null=True)),
                ("cached_tokens", models.BigIntegerField(null=True)),
                ("output_tokens", models.BigIntegerField(null=True)),
                ("partial", models.BooleanField(default=False)),
                ("cost_millionths", models.BigIntegerField(null=True)),
                ("currency", models.CharField(blank=True, max_length=16)),
                ("totals", models.JSONField(default=dict)),
                ("carried_at", models.DateTimeField(null=True)),
                ("carried_tokens", models.BigIntegerField(default=0)),
                (
                    "bot",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="bots.bot"
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="groups.group"
                    ),
                ),
                (
                    "requester",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["bot", "started_at"], name="usage_of_bot"),
                    models.Index(fields=["requester", "started_at"], name="usage_of_person"),
                    models.Index(
                        condition=models.Q(("carried_at__isnull", False)),
                        fields=["bot", "carried_at"],
                        name="carried_on",
                    ),
                ],
            },
        ),
    ]
