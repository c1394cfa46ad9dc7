from typing import Any

from django.db import migrations, models


def look_again(apps: Any, schema_editor: Any) -> None:
    """Entries with kinds have new stamps. If its lists seem to have changed, a queue checks all its words."""
    states = apps.get_model("wordlists", "QueueState").objects.using(schema_editor.connection.alias)
    states.filter(project__marks_kinds=True).update(lists=[])


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0014_history_indexes")]

    operations = [
        migrations.AddField(model_name="dispute", name="marked", field=models.TextField(default="")),
        migrations.AddField(model_name="dispute", name="marked_proposal", field=models.TextField(default="")),
        migrations.RunPython(look_again, migrations.RunPython.noop),
    ]
