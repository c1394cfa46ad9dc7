"""Runs inside a site, for the fault tests: starts each kind of operation and inspects the stored state."""

import hashlib
import random
import time
from collections import Counter
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Q
from django.test import Client
from django.urls import reverse
from msgspec.structs import replace

from hyphsite import jobs
from hyphsite.errors import InputError
from hyphsite.jobs.models import Job
from hyphsite.jobs.recovery import requeue_or_end
from hyphsite.server.backup import restore_backup
from patterns.loop.tasks import pin_list, start_list
from tests.factories import add_words, make_list, make_project
from tests.synthetic_words import generate_words
from wordlists import store
from wordlists.importing.forms import ImportForm
from wordlists.importing.tasks import import_pending
from wordlists.models import ChangeSet, FileVersion, PendingImport, Project, Source, Upload, Vote, WordList
from wordlists.models.review import PENDING_VOTE
from wordlists.prepare import runner
from wordlists.prepare.tasks import run_preparation
from wordlists.review.spreadsheets import save_sheet_decisions
from wordlists.rules import application as rule_tasks

WORDS = generate_words(5000)
FILE = "\n".join(WORDS[500:]).encode()


def create_project(name):
    """Create the project `name` with fixed sourced and bare words, and return its revision."""
    word_list = make_list(make_project(name), " ".join(WORDS[:1200]))
    add_words(word_list, " ".join(WORDS[1200:2500]).replace("-", ""), "bare.wls")
    return store.get_latest_revision(word_list.project)


def start_operation(name, operation):
    """Start `operation` on the project `name` as the pages do, and return the job's id."""
    project = Project.objects.get(slug=name)
    main_list = project.lists.get()
    user, _created = User.objects.get_or_create(username="owner", is_superuser=True)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)

    def enqueue_job(task, **params):
        jobs.enqueue(task, params | {"author_id": user.pk}, title=operation, scope=project.scope)

    if operation == "round":
        client.post(reverse("retrain", args=[name]))
    elif operation == "undo":
        client.post(reverse("undo", args=[name, project.changes.latest("pk").pk]))
    elif operation == "rule":
        rule_request = {"search": "-s(t)", "replacement": r"s-\1"}
        enqueue_job(
            rule_tasks.apply_rule_job,
            list_id=main_list.pk,
            rule_request=rule_request,
            seen=None,
            note="",
            save=True,
        )
    elif operation == "pin":
        enqueue_job(pin_list, list_id=main_list.pk, choice="cs")
    elif operation == "start":
        upload = Upload.create_from_bytes(project, "new.wls", FILE.replace(b"-", b""))
        options = {"language": "cs", "name": "new", "citation": "", "licence": ""}
        enqueue_job(start_list, project_id=project.pk, upload_id=upload.pk, answers=options)
    elif operation == "preparation":
        runner.preview_preparation(preparation := runner.create_preparation(main_list, "validation", {}))
        enqueue_job(run_preparation, preparation_id=preparation.pk, publish=True)
    elif operation == "sheet":
        decisions = [
            {"word": word.replace("-", ""), "verdict": "breaks", "readings": [word]}
            for word in WORDS[1000:1400]
        ]
        enqueue_job(save_sheet_decisions, project_id=project.pk, decisions=decisions, note="", token="sheet")
    else:
        options = {field.name: str(field.initial or "") for field in ImportForm(project)}
        options["into"] = "" if operation == "new list" else "main"
        file = "more.wlh", FILE
        if operation == "sync":
            # Some words of the first file are removed, some are changed, and some are new.
            options["sync"], changed = "on", [word.replace("-", "", 1) for word in WORDS[100:300]]
            file = "words.wlh", "\n".join([*changed, *WORDS[300:1500]]).encode()
        pending_import = PendingImport.objects.create(
            upload=Upload.create_from_bytes(project, *file), answers=options
        )
        enqueue_job(import_pending, import_id=pending_import.pk, answers=options, publish=True)
    return Job.objects.get(scope=project.scope).pk


def expire_job(job_id):
    """Requeue or end the job `job_id`, as the workers do when its heartbeat times out."""
    while (job := Job.objects.get(pk=job_id)).attempt == 1 and job.state == "running":
        requeue_or_end(job)


def truncate_wal():
    """Truncate SQLite's write-ahead log, whose allocated space stays writable on a full disk."""
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0


def compute_digest(values):
    return hashlib.sha256(repr(list(values)).encode()).hexdigest()[:12]


def digest_entries(word_list, revision=None):
    """Return a digest of the entries of `word_list` at `revision`.

    It omits ids, which differ between projects.
    """
    return compute_digest(
        (
            replace(entry, source=0, other_sources=(), conflicting_hyphenations=()),
            len(entry.sources),
            len(entry.conflicting_hyphenations),
        )
        for entry in store.iter_entries(word_list, revision=revision)
    )


def check_integrity(word_list):
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            assert cursor.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    connection.check_constraints()
    assert set(Vote.objects.pending()) == set(Vote.objects.filter(PENDING_VOTE))
    entries = list(store.iter_entries(word_list))
    counts = Counter(entry.status.name.lower() for entry in entries)
    counts.update(
        total=len(entries), conflicts=sum(bool(entry.conflicting_hyphenations) for entry in entries)
    )
    assert Counter(word_list.counts) == counts
    for by_ending in False, True:
        indexed_keys = [
            key for block in store.walk_sort_index(word_list, by_ending=by_ending) for _index, key in block
        ]
        assert sorted(indexed_keys) == [entry.key for entry in entries]


def take_snapshot(name, base_revision, wait=True):
    """Check the database, and return what the project `name` has published since `base_revision`.

    With `wait`, first wait for the project's job to end.
    """
    project, deadline = Project.objects.get(slug=name), time.monotonic() + 300
    project_jobs = Job.objects.filter(Q(scope=project.scope) | Q(params__list_path=f"{name}-new/main"))
    while wait and project_jobs.active().exists():
        assert time.monotonic() < deadline, "the job neither resumed nor failed"
        time.sleep(0.05)
    projects = Project.objects.filter(slug__in=[name, f"{name}-new"])
    lists = WordList.objects.filter(project__in=projects)
    changes = ChangeSet.objects.filter(project__in=projects, pk__gt=base_revision).order_by("pk")
    for word_list in lists:
        check_integrity(word_list)
    return {
        "job": project_jobs.values("state", "attempt", "error").first(),
        "change": {
            "projects": projects.count(),
            "lists": [[listed.name, listed.use, listed.pinned, digest_entries(listed)] for listed in lists],
            "sources": [source.name for source in Source.objects.filter(project__in=projects).order_by("pk")],
            "change sets": [
                [change.kind, change.size, [digest_entries(listed, change.pk) for listed in lists]]
                for change in changes
            ],
            "votes": compute_digest(project.votes.active().order_by("pk").values_list("key", "reading")),
            "submissions": project.submissions.count(),
            "file versions": FileVersion.objects.filter(word_list__in=lists).count(),
            "rules": project.rules.count(),
            "reversals": changes.exclude(reversal=None).count(),
        },
        "rounds": [compute_digest([round_.pattern_set.patterns]) for round_ in project.rounds.all()],
        "pattern sets": project.pattern_sets.filter(imported=False).count(),
        "queues": compute_digest(
            project.review_items.order_by("reason", "key").values_list("reason", "key", "is_open")
        ),
    }


def check_corrupted_restores(name, backup, trial_count):
    rng, backup_data, before = random.Random(trial_count), Path(backup).read_bytes(), take_snapshot(name, 0)
    file = Path(f"{backup}-damaged")
    nonzero_offsets = [offset for offset, byte in enumerate(backup_data) if byte]
    for _trial in range(trial_count):
        # Truncate the file, or overwrite a few bytes or a whole page, in the header or anywhere.
        offset = rng.choice([rng.randrange(100), *rng.choices(nonzero_offsets, k=5)])
        length = rng.choice([1, 1, 8, 4096])
        noise = bytes(byte ^ rng.randint(1, 255) for byte in backup_data[offset : offset + length])
        truncated_length = rng.choice([offset, offset - offset % 4096])
        file.write_bytes(
            backup_data[:offset] + noise + backup_data[offset + length :]
            if rng.random() < 0.8
            else backup_data[:truncated_length]
        )
        with pytest.raises(InputError, match="is damaged"):
            restore_backup(file, replace=True)
    assert take_snapshot(name, 0) == before
    restore_backup(Path(backup), replace=True)
    assert take_snapshot(name, 0) == before
