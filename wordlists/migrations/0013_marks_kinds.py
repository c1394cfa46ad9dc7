from typing import Any

from django.db import migrations, models


def mark_projects(apps: Any, schema_editor: Any) -> None:
    """Only a wortliste could bring kinds into a released database."""
    projects = apps.get_model("wordlists", "Project").objects.using(schema_editor.connection.alias)
    projects.filter(sources__options__format="wortliste").update(marks_kinds=True)


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0012_columns")]

    operations = [
        migrations.AddField(
            model_name="project",
            name="marks_kinds",
            field=models.BooleanField(default=False, verbose_name="mark the kinds of breaks"),
        ),
        migrations.RunPython(mark_projects, migrations.RunPython.noop),
    ]
