"""A project that never chose a recipe has trained with correctopt. It keeps that, though new ones do not."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def keep_recipes(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    Project, Setup = apps.get_model("wordlists", "Project"), apps.get_model("patterns", "Setup")
    alias = schema_editor.connection.alias
    projects = Project.objects.using(alias).filter(setup=None)
    Setup.objects.using(alias).bulk_create(Setup(project=project, name="correctopt") for project in projects)


class Migration(migrations.Migration):
    dependencies = [("patterns", "0005_learning")]

    operations = [migrations.RunPython(keep_recipes)]
