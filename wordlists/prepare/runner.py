"""Previewing and applying an operation. Both run the same generators, but only applying changes a list."""

import hashlib
from collections import deque
from collections.abc import Callable
from typing import Any

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from hyphsite.forms import require_valid
from wordlists import store
from wordlists.models import ChangeSet, ChangeSetKind, ListUse, Preparation, Source, Upload, WordList
from wordlists.prepare.context import BlockIterator, PreparationContext, PreparationReport
from wordlists.prepare.forms import NewListForm, OperationForm
from wordlists.prepare.operations import OPERATIONS
from wordlists.projects.credits import find_list_sources
from wordlists.projects.lists import ReservedRows
from wordlists.review.decisions import propagation
from wordlists.review.items.sync import sync_queues


def create_preparation(
    word_list: WordList, operation: str, answers: dict[str, Any], upload: Upload | None = None
) -> Preparation:
    """Validate and save a Preparation of `operation` on `word_list`.

    `answers` are the values for the operation's form, and missing ones take its initial values. Raise
    InputError if the operation or an answer is invalid.
    """
    if operation not in OPERATIONS:
        message = _("There is no operation “%(name)s”; choose from %(names)s.")
        raise InputError(message % {"name": operation, "names": ", ".join(OPERATIONS)})
    initial = {field.name: field.initial for field in OPERATIONS[operation].form_class(word_list)}
    if unknown_names := answers.keys() - initial.keys():
        message = _("The operation does not ask for “%(name)s”, only for %(names)s.")
        raise InputError(message % {"name": min(unknown_names), "names": ", ".join(initial)})
    preparation = Preparation(
        word_list=word_list, operation=operation, answers=initial | answers, upload=upload
    )
    _build_valid_form(preparation)
    preparation.save()
    return preparation


def preview_preparation(
    preparation: Preparation, note: str = "", on_save: Callable[[], object] = lambda: None
) -> PreparationReport:
    """Compute what `apply_preparation` would do, and save and return the report, with `note` added.

    `on_save` runs in the transaction that saves the report.
    """
    word_list, form = preparation.word_list, _build_valid_form(preparation)
    new_list = form.build_new_list() if isinstance(form, NewListForm) else None
    context = PreparationContext(
        word_list, store.get_latest_revision(word_list.project), upload=preparation.upload, new_list=new_list
    )
    for blocks in _run_operation(preparation, form, context):
        deque(blocks, maxlen=0)
    context.report.notes += filter(None, [note])
    with transaction.atomic():
        _save_report(preparation, context)
        on_save()
    return context.report


def is_outdated(preparation: Preparation, seen_revision: int | None = None) -> bool:
    """Return whether the project has had a bulk change since `seen_revision`, by default the preview's."""
    later_changes = preparation.word_list.project.changes.filter(
        pk__gt=preparation.revision if seen_revision is None else seen_revision
    )
    return later_changes.filter(interactive=False).exists()


def apply_preparation(
    preparation: Preparation, author: User | None = None, on_publish: Callable[[], object] = lambda: None
) -> PreparationReport:
    """Apply `preparation` as one change set, which becomes `preparation.change`, and return the report.

    If nothing changes, there is no change set. `on_publish` runs in the publishing transaction.
    """
    word_list, form = preparation.word_list, _build_valid_form(preparation)
    new_list = form.build_new_list() if isinstance(form, NewListForm) else None
    source = _build_source(preparation, author)
    reserved_rows = ReservedRows(new_list, source)
    change = ChangeSet(
        project=word_list.project, kind=ChangeSetKind.PREPARATION, author=author, source=source
    )
    context = PreparationContext(
        word_list, 0, upload=preparation.upload, new_list=new_list, source_id=change.source_id or 0
    )

    def compute_edits(revision: int) -> store.Edits:
        context.revision, context.report = revision, PreparationReport()
        streams = zip([word_list, new_list], _run_operation(preparation, form, context), strict=True)
        return {target: entries for target, entries in streams if target}

    def finalise_change() -> None:
        preparation.done = True
        if change.pk:
            reserved_rows.save()
            change.cited.set(context.cited_source_ids)
            preparation.change, preparation.new_list = change, new_list
            change.note = f"{OPERATIONS[preparation.operation].label}: {context.report.summary}"
            change.save(update_fields=["note"])
            if isinstance(form, NewListForm):
                _inherit_from_parents(preparation, form, context.revision)
            _apply_late_decisions(new_list or word_list, form, context.revision)
        _save_report(preparation, context)
        on_publish()

    store.write_bulk(change, compute_edits, on_publish=finalise_change)
    sync_queues(word_list.project)
    return context.report


def _build_valid_form(preparation: Preparation) -> OperationForm:
    """Return the operation's form, bound to the answers of `preparation`.

    Raise InputError if they are invalid, or if a required file is missing.
    """
    operation = OPERATIONS[preparation.operation]
    form = operation.form_class(preparation.word_list, preparation.answers)
    require_valid(form)
    if operation.needs_file and not preparation.upload:
        raise InputError(_("This needs its file. Start again, and choose the file."))
    return form


def _run_operation(
    preparation: Preparation, form: OperationForm, context: PreparationContext
) -> list[BlockIterator]:
    """Return two lazy block iterators: the changes to the list itself, and the new list's entries."""

    def count_changes(blocks: BlockIterator) -> BlockIterator:
        for entries in blocks:
            context.report.changes += len(entries)
            yield entries

    operation = OPERATIONS[preparation.operation]
    return [
        count_changes(function(context, **form.get_arguments()) if function else iter(()))
        for function in (operation.edit_list, operation.fill_new_list)
    ]


def _save_report(preparation: Preparation, context: PreparationContext) -> None:
    """Save the revision and the report of `context` in `preparation`.

    Raise InputError if it was already applied.
    """
    preparation.revision, preparation.report = context.revision, msgspec.to_builtins(context.report)
    fields = {
        name: getattr(preparation, name) for name in ("revision", "report", "done", "change", "new_list")
    }
    if not Preparation.objects.filter(pk=preparation.pk, done=False).update(**fields):
        raise InputError(_("This has been applied already."))


def _build_source(preparation: Preparation, author: User | None) -> Source | None:
    """Return an unsaved Source for the upload of `preparation`, or None if it has no upload."""
    if not (upload := preparation.upload):
        return None
    return Source(
        project=upload.project,
        name=upload.name,
        sha256=hashlib.sha256(upload.data).hexdigest(),
        citation=preparation.answers["citation"] or "",
        licence=preparation.answers["licence"] or "",
        author=author,
    )


def _inherit_from_parents(preparation: Preparation, form: NewListForm, revision: int) -> None:
    """Give the new list its parents' credits and pinned flag, and make the lists it replaces lexicons."""
    parents, project = form.get_parent_lists(), preparation.word_list.project
    preparation.sources.set(find_list_sources(project, [parent.pk for parent in parents], revision))
    if any(parent.pinned for parent in parents):
        project.lists.filter(pk=preparation.new_list_id or 0).update(pinned=True)
    preparation.retired.set(form.get_replaced_lists())
    preparation.retired.update(use=ListUse.LEXICON)


def _apply_late_decisions(word_list: WordList, form: OperationForm, revision: int) -> None:
    """Apply to `word_list` the decisions made since `revision`, at which the operation read the lists."""
    keys = store.find_changed_keys(word_list.project.changes.filter(pk__gt=revision, interactive=True))
    parents = form.get_parent_lists() if isinstance(form, NewListForm) else []
    note = _("Words decided while “%(name)s” was being prepared") % {"name": word_list.name}
    change = ChangeSet(project=word_list.project, kind=ChangeSetKind.PREPARATION, note=note)
    store.write_interactive(change, propagation.compute_preparation_edits(word_list, parents, keys))
