"""Marks the votes that wait for a second person or for a maintainer."""

from typing import Any

from django.db import migrations
from django.db.models import Q


def mark_pending_votes(apps: Any, schema_editor: Any) -> None:
    votes = apps.get_model("wordlists", "Vote").objects.using(schema_editor.connection.alias)
    unspent = Q(spent_by=None) | Q(spent_by__undone=True)
    votes.filter(unspent, written=False, withdrawn=False, submission__undone=False).update(is_pending=True)


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0016_project_indexes")]
    operations = [migrations.RunPython(mark_pending_votes, migrations.RunPython.noop)]
