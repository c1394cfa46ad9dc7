"""The stream's rows, which copied those of other queues, become a position on the row of their reason."""

from typing import Any

from django.db import migrations, models
from django.db.models import Case, Count, Exists, F, OuterRef, Subquery, When
from django.db.models.functions import Coalesce, Length
from django.db.models.lookups import LessThan

GAIN_FACTORS = {"conflicts": 0.8, "second_look": 0.6, "edges": 0.4}


def fold_stream_items(apps: Any, schema_editor: Any) -> None:
    items = apps.get_model("wordlists", "ReviewItem").objects
    same_word = items.filter(key=OuterRef("key"), project=OuterRef("project"))
    originals, copy = (
        same_word.filter(queue=OuterRef("reason")),
        same_word.filter(queue="next", reason=OuterRef("queue")),
    )
    copies = items.filter(queue="next")
    copies.update(position=-F("rank"), rank=0, is_transient=True)
    # The stream's proposal is newer than the round's, and a first reviewer may have seen it.
    is_newer = models.Q(is_open=True, reason__in=["suspects", "unsure"])
    open_originals = originals.filter(is_open=True)
    copies.filter(is_newer, Exists(open_originals)).update(
        is_transient=False, rank=Subquery(open_originals.values("rank"))
    )
    items.filter(Exists(copy.filter(is_newer))).delete()
    items.filter(Exists(copy)).update(position=Subquery(copy.values("position")))
    copies.filter(Exists(originals)).delete()
    copies.update(queue=F("reason"))


def compute_priorities(apps: Any, schema_editor: Any) -> None:
    items = apps.get_model("wordlists", "ReviewItem").objects
    items.filter(queue="edges", doubt=None).update(doubt=F("rank"))
    importance = 1.0 + F("frequency") * Case(When(LessThan(Length("key"), 5), then=0.02), default=1.0)
    for queue, factor in GAIN_FACTORS.items():
        items.filter(queue=queue).update(rank=importance * factor * Coalesce("doubt", 1.0))


def close_confirmed_second_looks(apps: Any, schema_editor: Any) -> None:
    votes = apps.get_model("wordlists", "Vote").objects.filter(
        key=OuterRef("key"),
        project=OuterRef("project"),
        reading__in=[OuterRef("text"), OuterRef("marked")],
        withdrawn=False,
        submission__undone=False,
    )
    author_counts = (
        votes.exclude(reading="").values("key").annotate(count=Count("submission__author", distinct=True))
    )
    items = apps.get_model("wordlists", "ReviewItem").objects.filter(queue="second_look", is_open=True)
    items.filter(Exists(author_counts.filter(count__gt=1))).update(is_open=False)


class Migration(migrations.Migration):
    dependencies = [("wordlists", "0025_standard_field_names")]

    operations = [
        migrations.AddField("reviewitem", "position", models.IntegerField(null=True)),
        migrations.AddField("reviewitem", "is_transient", models.BooleanField(default=False)),
        migrations.RunPython(fold_stream_items, migrations.RunPython.noop),
        migrations.RunPython(compute_priorities, migrations.RunPython.noop),
        migrations.RunPython(close_confirmed_second_looks, migrations.RunPython.noop),
    ]
