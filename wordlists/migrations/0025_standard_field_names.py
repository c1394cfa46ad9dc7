from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0024_loanwords_and_shown")]

    operations = [
        migrations.RenameField("pendingimport", "understood", "preview_data"),
        migrations.RenameField("pendingimport", "refused", "rejected_text"),
        migrations.RenameField("reversal", "taken_back", "reverted_changes"),
        migrations.RenameField("reversal", "left_alone", "skipped_count"),
        migrations.AlterField(
            "uploadchunk",
            "upload",
            models.ForeignKey("wordlists.upload", models.CASCADE, related_name="chunks"),
        ),
    ]
