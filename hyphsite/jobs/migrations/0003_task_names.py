"""A job is stored under its task's explicit name, and no longer under the function's dotted path."""

from typing import Any

from django.db import migrations

TASK_NAMES = {
    "patterns.lab.cross_validation.score_folds": "lab.score_folds",
    "patterns.lab.tasks.compare": "lab.compare_sets",
    "patterns.lab.tasks.cross_validate": "lab.cross_validate",
    "patterns.lab.tasks.mark_words": "lab.build_pattmp",
    "patterns.lab.tasks.pattern_effect": "lab.analyse_pattern_effect",
    "patterns.lab.tasks.queue_broken": "lab.queue_broken_words",
    "patterns.lab.tasks.try_learning": "lab.compare_with_retrained",
    "patterns.lab.tasks.tune": "lab.tune_recipe",
    "patterns.lab.tuning.try_recipe": "lab.run_trial",
    "patterns.loop.pool.renew_pool": "loop.refresh_pool",
    "patterns.loop.tasks.pin_list": "loop.pin_list",
    "patterns.loop.tasks.retrain_project": "loop.retrain_project",
    "patterns.loop.tasks.start_list": "loop.start_list",
    "patterns.releases.tasks.check": "releases.create_draft",
    "patterns.releases.tasks.make": "releases.publish_draft",
    "patterns.releases.tasks.make_kit": "releases.build_kit",
    "wordlists.exporting.tasks.write_into_upload": "exporting.write_into_upload",
    "wordlists.history.undo.undo_change": "history.undo_change",
    "wordlists.history.undo.undo_changes": "history.undo_changes",
    "wordlists.importing.tasks.import_path": "importing.import_path",
    "wordlists.importing.tasks.import_pending": "importing.import_pending",
    "wordlists.importing.tasks.import_upload": "importing.import_upload",
    "wordlists.lists.change_language": "projects.change_language",
    "wordlists.prepare.tasks.analyse_list": "prepare.analyse_list",
    "wordlists.prepare.tasks.work_on_preparation": "prepare.run_preparation",
    "wordlists.review.spreadsheets.decide_from_file": "review.save_sheet_decisions",
    "wordlists.rules.applying.apply_rule_job": "rules.apply_rule",
}
RENAMED_PARAMETERS = {
    "lab.compare_sets": {"a": "old_set_id", "b": "new_set_id"},
    "releases.build_kit": {"run": "round_number"},
    "exporting.write_into_upload": {"given": "option_values"},
    "importing.import_path": {"address": "list_path", "given": "option_values"},
    "importing.import_upload": {"address": "list_path", "given": "option_values"},
    "prepare.run_preparation": {"seen": "seen_revision"},
}


def convert_jobs(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    jobs.exclude(parent=None).delete()  # An interrupted job creates its parts again.
    for dotted_path, task_name in TASK_NAMES.items():
        jobs.filter(task_name=dotted_path).update(task_name=task_name)
    for job in jobs.filter(task_name__in=RENAMED_PARAMETERS):
        new_names = RENAMED_PARAMETERS[job.task_name]
        job.params = {new_names.get(name, name): value for name, value in job.params.items()}
        job.save(update_fields=["params"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_moved_tasks")]

    # PostgreSQL cannot alter a table that has pending constraint checks, so the rows change last.
    operations = [
        migrations.RenameField("job", "kind", "task_name"),
        migrations.RenameField("job", "lane", "queue_name"),
        migrations.RunPython(convert_jobs),
    ]
