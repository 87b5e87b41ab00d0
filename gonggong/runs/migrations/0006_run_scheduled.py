from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0005_route_overrides"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="scheduled",
            field=models.BooleanField(default=False),
        ),
    ]
