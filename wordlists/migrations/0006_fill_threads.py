"""Gives the first release's discussions what threads need, and has the queues compare the lists."""

from typing import Any

from django.db import migrations


def create_threads(apps: Any, schema_editor: Any) -> None:
    def get_manager(name: str) -> Any:
        return apps.get_model("wordlists", name).objects.using(schema_editor.connection.alias)

    get_manager("QueueState").update(lists=[])
    discussions = get_manager("Dispute").filter(queue="discussion", opened_by__undone=False)
    for dispute in list(discussions.select_related("opened_by")):
        opener = dispute.opened_by
        word_fields = {"project_id": dispute.project_id, "key": dispute.key}
        if not opener.results:  # a question, which has a comment only if something was typed
            comment_fields = word_fields | {"author_id": opener.author_id, "text": opener.note}
            comments = get_manager("Comment")
            question = comments.filter(**comment_fields).last() or comments.create(**comment_fields)
            comments.filter(pk=question.pk).update(
                reading=dispute.proposal, submission=opener, created=opener.created
            )
        votes = get_manager("Vote").filter(**word_fields, submission__gte=opener.pk)
        if votes.filter(agrees=False).exists() or votes.exclude(submission__author=opener.author_id).exists():
            get_manager("Dispute").filter(pk=dispute.pk).update(opened_by=None)


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0005_threads_and_sheets")]
    operations = [migrations.RunPython(create_threads, migrations.RunPython.noop)]
