"""A job is stored under its function's module and name, and those have changed."""

from typing import Any

from django.db import migrations

KINDS = {
    "patterns.api.imports.import_upload": "wordlists.importing.tasks.import_upload",
    "patterns.kit.tasks.make_kit": "patterns.releases.tasks.make_kit",
    "patterns.lab.tasks.weigh_pattern": "patterns.lab.tasks.pattern_effect",
    "wordlists.history.tasks.undo_change": "wordlists.history.undo.undo_change",
    "wordlists.history.tasks.undo_changes": "wordlists.history.undo.undo_changes",
    "wordlists.importing.tasks.work_on_ticket": "wordlists.importing.tasks.import_pending",
    "wordlists.prepare.tasks.survey_list": "wordlists.prepare.tasks.analyse_list",
    "wordlists.review.tasks.decide_from_file": "wordlists.review.spreadsheets.decide_from_file",
    "wordlists.rules.tasks.apply": "wordlists.rules.applying.apply_rule_job",
    "wordlists.tasks.change_language": "wordlists.lists.change_language",
}
PARAMETERS = {"fix": "rule_request", "study_id": "analysis_id", "ticket_id": "import_id"}


def rename(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(editor.connection.alias)
    jobs.exclude(parent=None).delete()  # An interrupted job makes its parts again.
    for old, new in KINDS.items():
        jobs.filter(kind=old).update(kind=new)
    for job in jobs.filter(state__in=["queued", "running"]):
        job.params = {PARAMETERS.get(name, name): value for name, value in job.params.items()}
        if "given" in job.params:
            job.params["given"]["use"] = job.params["given"]["use"] or ""
        job.save(update_fields=["params"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [migrations.RunPython(rename)]
