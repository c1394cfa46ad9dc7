"""Studies and surveys become analyses. A study keeps its id, which is in the address of its page."""

from typing import Any

from django.core.management.color import no_style
from django.db import migrations


def copy(apps: Any, editor: Any) -> None:
    analysis, connection = apps.get_model("wordlists", "Analysis"), editor.connection
    columns = "id, project_id, topic, subject, state, created, result, counts"
    editor.execute(f"INSERT INTO wordlists_analysis ({columns}) SELECT {columns} FROM patterns_study")
    editor.execute(
        'INSERT INTO wordlists_analysischunk (analysis_id, "group", number, packed) '
        'SELECT study_id, "group", number, packed FROM patterns_sheet'
    )
    for statement in connection.ops.sequence_reset_sql(no_style(), [analysis]):
        editor.execute(statement)
    analyses = analysis.objects.using(connection.alias)
    for survey in apps.get_model("wordlists", "Survey").objects.using(connection.alias).order_by("pk"):
        lists = [pk for pk in (survey.word_list_id, survey.other_id) if pk]
        new = analyses.create(
            project_id=survey.word_list.project_id,
            topic="lists" if survey.other_id else "health",
            subject=" ".join(map(str, lists)),
            state=survey.state,
            lists=lists,
            result=survey.findings,
        )
        analyses.filter(pk=new.pk).update(created=survey.created)


class Migration(migrations.Migration):
    dependencies = [("patterns", "0001_initial"), ("wordlists", "0002_plain_names")]

    operations = [migrations.RunPython(copy)]
