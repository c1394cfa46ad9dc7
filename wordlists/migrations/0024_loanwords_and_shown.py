"""A vote records the loanword mark, and the hyphenation that its author was shown."""

from typing import Any

from django.db import migrations, models


def fill_shown(apps: Any, schema_editor: Any) -> None:
    """Set `shown` to what a card started with: the listed hyphenation, or else the newest prediction."""
    is_before_shown = models.Q(was_listed=True) | models.Q(offered="")
    apps.get_model("wordlists", "Vote").objects.update(
        shown=models.Case(models.When(is_before_shown, then="before"), default="offered")
    )


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0023_fill_file_versions")]

    operations = [
        migrations.AddField("vote", "is_loanword", models.BooleanField(default=False)),
        migrations.AddField("vote", "shown", models.TextField(default="")),
        migrations.RunPython(fill_shown, migrations.RunPython.noop),
    ]
