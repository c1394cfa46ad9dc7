import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0017_fill_pending"), ("patterns", "0012_stream_turns")]

    operations = [
        migrations.RemoveConstraint("exportedstate", "one_row_an_exported_state"),
        migrations.RemoveIndex("vote", "check_votes"),
        migrations.RenameModel("Patch", "PagePatch"),
        migrations.RenameModel("Dispute", "ReviewItem"),
        migrations.RenameModel("Sample", "ExampleSample"),
        migrations.RenameModel("ExportedState", "ExportedRevision"),
        migrations.RenameModel("Contents", "ListContents"),
        migrations.RenameModel("UploadPiece", "UploadChunk"),
        migrations.RenameField("analysis", "state", "revision"),
        migrations.RenameField("fileversion", "state", "revision"),
        migrations.RenameField("exportedrevision", "state", "revision"),
        migrations.RenameField("preparation", "state", "revision"),
        migrations.RenameField("source", "left", "left_margin"),
        migrations.RenameField("source", "right", "right_margin"),
        migrations.RenameField("report", "found", "released_text"),
        migrations.RenameField("vote", "is_check", "is_audit_sample"),
        migrations.RenameField("queuestate", "seen", "seen_revision"),
        migrations.RenameField("queuestate", "found", "candidate_counts"),
        migrations.RenameField("examplesample", "out_of", "total_count"),
        migrations.RenameField("examplesample", "vouched", "verified"),
        migrations.RenameIndex(
            "pagepatch", new_name="wordlists_p_word_li_cb4d65_idx", old_name="wordlists_p_word_li_13a252_idx"
        ),
        migrations.AlterField(
            "exportedrevision",
            "word_list",
            models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="exported_revisions",
                to="wordlists.wordlist",
            ),
        ),
        migrations.AlterField(
            "reviewitem",
            "project",
            models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="review_items",
                to="wordlists.project",
            ),
        ),
        migrations.AddIndex(
            "vote",
            models.Index(
                condition=models.Q(("is_audit_sample", True)), fields=["project", "id"], name="audit_votes"
            ),
        ),
        migrations.AddConstraint(
            "exportedrevision",
            models.UniqueConstraint(fields=("word_list", "revision"), name="unique_exported_revision"),
        ),
    ]
