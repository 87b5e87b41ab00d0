from django.db import migrations, models

import gonggong.system.db


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="AuditEntry",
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
                ("action", models.CharField(db_index=True, max_length=32)),
                ("actor", models.CharField(blank=True, db_index=True, max_length=32)),
                ("actor_name", models.TextField(blank=True)),
                ("group", models.CharField(blank=True, max_length=32)),
                ("group_name", models.TextField(blank=True)),
                ("params", models.JSONField(default=dict)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                ("id", models.IntegerField(default=1, primary_key=True, serialize=False)),
                ("fingerprint", models.CharField(max_length=64)),
                ("folder", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("name", models.CharField(max_length=128, primary_key=True, serialize=False)),
                ("holder", models.CharField(blank=True, max_length=32)),
                ("epoch", models.BigIntegerField(default=0)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="ParameterOverride",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "group", "name", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("group", models.CharField(max_length=32)),
                ("name", models.CharField(max_length=64)),
                ("value", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="ParameterValue",
            fields=[
                ("name", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("value", models.IntegerField()),
            ],
        ),
    ]
