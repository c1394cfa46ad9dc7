"""A fast factory for a project with a long history, and the requests whose cost must not grow with it."""

import json
from urllib.parse import quote

from django.db import connection
from django.db.models import Max
from django.urls import reverse

from tests.factories import make_list, make_member, make_project, review_words
from tests.synthetic_words import generate_words
from wordlists.core.text.spelling import strip_breaks
from wordlists.history.undo import undo
from wordlists.models import ChangeSet, ListUse, PagePatch, Queue, ReviewItem, Role

WORDS = generate_words(400)
REAL_DECISION_COUNT = 40  # enough to fill the first page of Activity
NUMBERS_CTE = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %s)"


def copy_row(row, count, **columns):
    """Insert `count` copies of `row`, and return the SQL expression of a copy's id.

    `columns` are SQL expressions in which `n` is the copy's number. The ids follow the highest existing id.
    """
    table, quote_name = row._meta.db_table, connection.ops.quote_name
    max_id = type(row).objects.aggregate(last=Max("pk"))["last"]
    values = {field.column: quote_name(field.column) for field in row._meta.concrete_fields}
    values |= {"id": f"{max_id} + n", **columns}
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({', '.join(map(quote_name, values))}) {NUMBERS_CTE} "
            f"SELECT {', '.join(values.values())} FROM numbers, {table} WHERE id = %s",
            [count, row.pk],
        )
        if connection.vendor == "postgresql":
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, max_id + count])
    return f"{max_id} + n"


def add_decisions(project, user, count, patch):
    """Insert `count` copies of a real desk decision, for keys that are in no list.

    Each is the second vote of a double review, which stores the most rows, and has a copy of `patch`, a full
    page.
    """
    review_words(project, user, WORDS[-1])
    vote, key = project.votes.latest("pk"), "'x' || n"
    submission, change = vote.submission, vote.submission.change
    change_id_sql = copy_row(change, count)
    copy_row(ChangeSet.word_lists.through.objects.get(changeset=change), count, changeset_id=change_id_sql)
    copy_row(patch, count, change_id=change_id_sql)
    first_id_sql = copy_row(submission, count, token="'first ' || n", change_id="NULL")
    second_id_sql = copy_row(submission, count, token="'second ' || n", change_id=change_id_sql)
    copy_row(vote, count, key=key, submission_id=first_id_sql, written="FALSE", spent_by_id=second_id_sql)
    copy_row(vote, count, key=key, submission_id=second_id_sql, agrees="TRUE")
    closed_item = ReviewItem.objects.create(
        project=project,
        reason=Queue.UNSURE,
        position=0,
        is_transient=True,
        key=vote.key,
        is_open=False,
        closed_by=submission,
    )
    copy_row(closed_item, count, key=key, closed_by_id=second_id_sql)


def make_project_with_history(name, decision_count):
    """Create a project, and return its maintainer and `{title: (url, body)}`. The body is None for a GET."""
    project = make_project(name)
    maintainer = make_member(project, Role.MAINTAINER, f"{name}-maintainer")
    linguist = make_member(project, name=f"{name}-linguist")
    main, quiet_list = make_list(project, " ".join(WORDS)), make_list(project, "ko-lo", name="other")
    patched_list = make_list(project, "vo-da", name="busy", use=ListUse.VALIDATION)
    review_words(project, maintainer, WORDS[-2])
    add_decisions(project, linguist, decision_count, PagePatch.objects.get(word_list=patched_list))
    for word in WORDS[:REAL_DECISION_COUNT]:
        review_words(project, linguist, word)
    undo(last_change := project.changes.latest("pk"), linguist)
    project_url, activity_url = project.get_absolute_url(), reverse("activity", args=[project.slug])
    first_change_id = project.changes.earliest("pk").pk
    pages = {
        "Activity": activity_url,
        "Activity, its last page": f"{activity_url}?before={first_change_id + REAL_DECISION_COUNT}",
        "Activity of one kind": f"{activity_url}?kind=import",
        "Activity of one person": f"{activity_url}?person={maintainer.pk}",
        "Activity of a quiet list": f"{activity_url}?list={quiet_list.slug}",
        "Activity of a busy list": f"{activity_url}?list={main.slug}",
        "a change set": f"{activity_url}{last_change.pk}/",
        "undoing a period": reverse("undo_period", args=[project.slug]),
        "overview": project_url,
        "word lists": f"{project_url}lists/",
        "a list": f"{project_url}lists/main/",
        "a word": f"{project_url}lists/main/word/?w={quote(strip_breaks(WORDS[0]))}",
        "export": f"{project_url}lists/main/export/",
        "queues": f"{project_url}review/",
        "desk": f"{project_url}review/next/",
    }
    decision = {
        "type": "decide",
        "token": "",
        "decisions": [{"word": strip_breaks(WORDS[-3]), "verdict": "keep"}],
    }
    correction = {"old": strip_breaks(WORDS[0]), "new": WORDS[0]}
    posts = {
        "learning": (f"{project_url}learn/", {}),
        "dealing cards": (f"{project_url}review/next/deal/", {"cards": [], "unsaved": []}),
        "saving a decision": (f"{project_url}review/act/", decision),
        "looking for a policy": (reverse("desk_same_correction", args=[project.slug]), correction),
    }
    requests = {title: (url, None) for title, url in pages.items()}
    return maintainer, requests | {title: (url, json.dumps(body)) for title, (url, body) in posts.items()}
