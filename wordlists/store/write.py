"""Publishes change sets.

A bulk change is computed and packed before any lock is taken. Millions of words pack into some tens of
megabytes, so one short transaction publishes it atomically.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from django.db import transaction
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.errors import InputError
from wordlists.core.blocks import Block, Entries, batch_into_blocks
from wordlists.core.entries import Entry
from wordlists.core.text.strings import Strings
from wordlists.models import ChangeSet, ListContents, Project, SortBucket, WordList
from wordlists.store import sort_index
from wordlists.store.pending_writes import ConcurrentChange, PendingWrite, count_duplicate_keys
from wordlists.store.read import MAX_REVISION, find_changed_keys, get_latest_revision, iter_blocks

MAX_ATTEMPT_COUNT = 5

Edits = Mapping[WordList, Iterable[Entry | Entries]]
ResolveConflicts = Callable[[set[str], int], Edits]


@contextmanager
def lock_project(project: Project) -> Iterator[None]:
    """Open a transaction in which no other connection can change the entries of `project`. Keep it short."""
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).filter(pk=project.pk).exists()
        yield


def write_interactive(change: ChangeSet, edits: Edits) -> ChangeSet | None:
    """Publish a few `edits`, in any order, as the unsaved `change`. Return None if they change nothing.

    Call it inside the `lock_project` block in which the old entries were read.
    """
    change.interactive = True
    sorted_edits = {
        word_list: Block.concat(batch_into_blocks(entries), Entry).sort_by_key()
        for word_list, entries in edits.items()
    }
    writes = _prepare_writes(
        {word_list: [entries] for word_list, entries in sorted_edits.items() if entries}, MAX_REVISION
    )
    return change if _publish_writes(change, writes, count_duplicate_keys(writes)) else None


def write_bulk(
    change: ChangeSet,
    compute_edits: Callable[[int], Edits],
    on_publish: Callable[[], object] = lambda: None,
    resolve_conflicts: ResolveConflicts | None = None,
) -> ChangeSet | None:
    """Publish any number of entries as the unsaved `change`. Return it, or None if they change nothing.

    `compute_edits(revision)` reads the lists at that revision, and returns each list's new entries in
    code-point order. Words that a concurrent interactive change modifies are skipped. After any other
    concurrent change to those lists, `compute_edits` is called again; InputError is raised after
    MAX_ATTEMPT_COUNT attempts. `on_publish` runs in the publishing transaction, even if nothing changed.

    `resolve_conflicts(keys, revision)` may return new entries for the words that were changed interactively,
    in any list. It must not add a word that `compute_edits` did not add.
    """
    project = change.project
    for _attempt in range(MAX_ATTEMPT_COUNT):
        revision = get_latest_revision(project)
        with suppress(ConcurrentChange):
            writes = _prepare_writes(compute_edits(revision), revision)
            duplicate_count = count_duplicate_keys(writes)
            for _round in range(3):  # each pass has fewer changes to rebase onto, so few remain for the lock
                duplicate_count += _rebase_writes(project, writes, resolve_conflicts)
            with lock_project(project):
                _validate_language(project, writes)
                duplicate_count += _rebase_writes(project, writes, resolve_conflicts)
                is_published = _publish_writes(change, writes, duplicate_count)
                on_publish()
            return change if is_published else None
    raise InputError(
        _("The list kept changing while this was being worked out. Nothing was changed; try again.")
    )


def _prepare_writes(edits: Edits, revision: int) -> list[PendingWrite]:
    return [PendingWrite(word_list, entries, revision) for word_list, entries in edits.items()]


def _validate_language(project: Project, writes: list[PendingWrite]) -> None:
    """Raise InputError if `writes` add or remove words, and `project.language` has changed concurrently.

    Their sort index updates were computed with the alphabet of the old language.
    """
    changed_projects = Project.objects.filter(pk=project.pk).exclude(language=project.language)
    if any(pending.changes_words for pending in writes) and changed_projects.exists():
        raise InputError(_("The project's language was changed meanwhile. Nothing was saved; try again."))


def _rebase_writes(
    project: Project, writes: list[PendingWrite], resolve_conflicts: ResolveConflicts | None
) -> int:
    """Rebase `writes` onto the latest revision, and return the change in their `count_duplicate_keys`."""
    revision = get_latest_revision(project)
    interactive_changes = project.changes.filter(
        pk__gt=writes[0].revision if writes else revision, pk__lte=revision, interactive=True
    )
    keys = find_changed_keys(interactive_changes) if resolve_conflicts or len(writes) > 1 else set()
    resolutions, duplicate_count = (
        resolve_conflicts(keys, revision) if resolve_conflicts else {},
        count_duplicate_keys(writes, keys),
    )
    for pending in writes:
        pending.rebase(revision, resolutions.get(pending.word_list, ()))
    return count_duplicate_keys(writes, keys) - duplicate_count


def _publish_writes(change: ChangeSet, writes: list[PendingWrite], duplicate_count: int) -> bool:
    """Save `change` and its non-empty `writes`. If all are empty, save nothing and return False."""
    jobs.confirm_commit()
    writes = [pending for pending in writes if pending.size]
    if writes:
        change.size = sum(pending.size for pending in writes)
        change.word_count = change.size - duplicate_count
        change.save()
        change.word_lists.add(*(pending.word_list for pending in writes))
        for pending in writes:
            pending.save(change)
    return bool(writes)


def rebuild_sort_indexes(project: Project, on_publish: Callable[[], object] = lambda: None) -> None:
    """Rebuild each list's sort index for `project.language`.

    `on_publish` runs in the transaction that saves them.
    """
    contents = ListContents.objects.filter(word_list__project=project).values_list("word_list", "edition")
    while True:
        editions, plans = set(contents.all()), {}
        for word_list in project.word_lists.all():
            jobs.report_progress(_("Sorting %(list)s") % {"list": word_list})
            keys = Strings.concat([block.key for block in iter_blocks(word_list)])
            plans[word_list] = sort_index.plan_update(
                word_list, keys, Strings.make_blank(0), from_scratch=True
            )
        with lock_project(project):
            if set(contents.all()) == editions:
                SortBucket.objects.filter(word_list__in=plans).delete()
                for word_list, plan in plans.items():
                    plan.save(word_list)
                on_publish()
                return
