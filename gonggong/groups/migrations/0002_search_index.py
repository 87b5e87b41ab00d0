from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("groups", "0001_initial")]

    operations = [
        # Contentless, so that it holds no second copy of each text. The prefix index serves one-character queries.
        migrations.RunSQL(
            "CREATE VIRTUAL TABLE search_index USING fts5(place, body, content='', tokenize='ascii', prefix='1')",
            "DROP TABLE search_index",
        )
    ]
