from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q

TEX_APOSTROPHE_RULES = '{"apostrophe_ends_word":true}'


def add_apostrophe_rules(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Record that an apostrophe ends a word in each imported or patched TeX file that contains none."""
    sets = apps.get_model("patterns", "PatternSet").objects.using(schema_editor.connection.alias)
    sets.filter(
        Q(imported=True) | Q(round__kind="patch"), file__format__in=["tex", "pat"], dic_rules=""
    ).exclude(patterns__contains="'").exclude(exceptions__contains="'").update(dic_rules=TEX_APOSTROPHE_RULES)


def remove_apostrophe_rules(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Reverse `add_apostrophe_rules`."""
    sets = apps.get_model("patterns", "PatternSet").objects.using(schema_editor.connection.alias)
    sets.filter(dic_rules=TEX_APOSTROPHE_RULES).update(dic_rules="")


class Migration(migrations.Migration):
    dependencies = [("patterns", "0018_fill_round_inputs")]

    operations = [migrations.RunPython(add_apostrophe_rules, remove_apostrophe_rules)]
