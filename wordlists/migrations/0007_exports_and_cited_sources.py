from typing import Any

import django.db.models.deletion
from django.db import migrations, models

REMEMBERED = 20


def copy_exports(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    exported = apps.get_model("wordlists", "ExportedState")
    for word_list in apps.get_model("wordlists", "WordList").objects.using(alias):
        states = {state for state, _size in word_list.exports}
        if len(word_list.exports) == REMEMBERED:
            # Earlier exports were forgotten, so any earlier state may have been one.
            earlier = word_list.changes.using(alias).filter(pk__lt=max(states))
            states.update(earlier.values_list("pk", flat=True))
        exported.objects.using(alias).bulk_create(
            exported(word_list_id=word_list.pk, state=state) for state in sorted(states)
        )


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0006_fill_threads")]

    operations = [
        migrations.AddField(
            "changeset", "cited", models.ManyToManyField(related_name="citing_changes", to="wordlists.source")
        ),
        migrations.AddField(
            "pendingimport",
            "affixes",
            models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="wordlists.upload",
            ),
        ),
        migrations.CreateModel(
            name="ExportedState",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("state", models.PositiveBigIntegerField()),
                (
                    "word_list",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exported_states",
                        to="wordlists.wordlist",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("word_list", "state"), name="one_row_an_exported_state")
                ]
            },
        ),
        migrations.RunPython(copy_exports),
        migrations.RemoveField("wordlist", "exports"),
    ]
