from typing import Any

from django.db import migrations

CREATE = {
    # Contentless, so that it holds no second copy of each text. The prefix index serves one-character queries.
    "sqlite": ["CREATE VIRTUAL TABLE search_index USING fts5(place, body, content='', tokenize='ascii', prefix='1')"],
    "postgresql": [
        "CREATE TABLE search_index (entry bigint PRIMARY KEY, place text, kind text, body text, tokens bigint[])",
        "CREATE INDEX search_tokens ON search_index USING gin (tokens)",
        "CREATE INDEX search_places ON search_index (place, entry)",
    ],
}


def create(apps: Any, editor: Any) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Any, editor: Any) -> None:
    editor.execute("DROP TABLE search_index")


class Migration(migrations.Migration):
    dependencies = [("groups", "0001_initial")]

    operations = [migrations.RunPython(create, drop)]
