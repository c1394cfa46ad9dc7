"""Creating, finding and deleting projects and lists, and moving lists into and out of training."""

from collections.abc import Callable, Iterable
from functools import partial

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from hyphsite import jobs
from hyphsite.accounts.users import lock_accounts
from hyphsite.errors import InputError
from hyphsite.jobs import Json
from wordlists import store
from wordlists.core.blocks import has_any_kinds
from wordlists.core.text.spelling import to_lower
from wordlists.models import (
    ChangeSet,
    ChangeSetKind,
    ListUse,
    Membership,
    Preparation,
    Project,
    Role,
    Source,
    WordList,
)
from wordlists.projects.members import revoke_project_links
from wordlists.projects.names import (
    NamedModel,
    find_by_name,
    normalize_visible_text,
    require_slug,
    validate_name,
)
from wordlists.review.decisions import propagation
from wordlists.review.items.sync import sync_queues

ReservableRow = Project | WordList | Source

USE_DESCRIPTIONS: dict[str, str] = {
    ListUse.TRAINING.value: "Training: the patterns learn from it",
    ListUse.VALIDATION.value: "Validation: it only scores the patterns",
    ListUse.LEXICON.value: "Lexicon: words known to exist, for cleaning other lists",
}


def _validate_fields(instance: Project | WordList) -> None:
    try:
        instance.clean_fields(exclude=["slug", "project", "deleted_at"])
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error


def _assign_slug(instance: NamedModel) -> NamedModel:
    """Set the slug of `instance` from its name, and return it.

    Raise InputError if the name is invalid or already in use.
    """
    instance.slug = require_slug(instance.name)
    _validate_fields(instance)
    validate_name(instance, instance.name)
    return instance


def create_project(project: Project, maintainer: User | None = None) -> Project:
    """Save the new `project` with a slug made from its name, and make `maintainer` its first member."""
    with transaction.atomic():
        _insert_row(_assign_slug(project))
        if maintainer:
            Membership.objects.create(project=project, user=maintainer, role=Role.MAINTAINER)
    return project


def validate_language_change(project: Project, language: str) -> None:
    """Raise InputError if the project has words and `language` would lower-case their keys differently."""
    if to_lower("I", language) != to_lower("I", project.language) and project.changes.exists():
        raise InputError(_("That language has another lower case (I and ı). Start a new project for it."))


def validate_no_kinds(project: Project) -> None:
    """Raise InputError if a list has kinds of breaks, which pages must not hide. Deleted lists count too."""
    for word_list in project.word_lists.all():
        if any(map(has_any_kinds, store.iter_blocks(word_list))):
            raise InputError(_("“%(name)s” still has words with kinds of breaks.") % {"name": word_list.name})


def set_language(project: Project, language: str, on_publish: Callable[[], object] = lambda: None) -> None:
    """Set the project's `language` and rebuild its sort indexes, in one transaction with `on_publish`."""
    validate_language_change(project, language)
    project.language = language
    _validate_fields(project)

    def save_language() -> None:
        project.save(update_fields=["language"])
        on_publish()

    store.rebuild_sort_indexes(project, on_publish=save_language)


def build_list(project: Project, name: str, use: str = ListUse.TRAINING) -> WordList:
    """Return an unsaved list. Raise InputError if `name` is invalid or in use."""
    return _assign_slug(WordList(project=project, name=name, use=use))


def soft_delete(instance: Project | WordList, typed_name: str) -> None:
    """Mark `instance` as deleted, keeping its words and history. A project's unused links are revoked.

    Raise InputError unless `typed_name` is its name, as a page displays it.
    """
    if normalize_visible_text(typed_name) != normalize_visible_text(instance.name):
        raise InputError(_("Nothing was deleted: type “%(name)s” exactly.") % {"name": instance.name})
    instance.deleted_at = timezone.now()
    with lock_accounts():
        instance.save(update_fields=["deleted_at"])
        if isinstance(instance, Project):
            revoke_project_links(instance)


def restore_deleted(instance: Project | WordList) -> None:
    """Restore the soft-deleted project or list `instance`."""
    instance.deleted_at = None
    if isinstance(instance, WordList):
        save_list(instance, ["deleted_at"])
    else:
        instance.save(update_fields=["deleted_at"])


def save_list(word_list: WordList, fields: list[str]) -> None:
    """Save `fields` of `word_list`.

    If it becomes a training list, it exchanges decisions with the others atomically.
    """
    save, project = partial(word_list.save, update_fields=fields), word_list.project
    if (
        word_list.use != ListUse.TRAINING
        or project.lists.filter(pk=word_list.pk, use=ListUse.TRAINING).exists()
    ):
        save()
        return
    note = _("Words decided while “%(name)s” was not in training") % {"name": word_list.name}
    store.write_bulk(
        ChangeSet(project=project, kind=ChangeSetKind.PREPARATION, note=note),
        lambda revision: propagation.compute_join_edits(word_list, revision),
        on_publish=save,
        resolve_conflicts=lambda keys, revision: propagation.compute_join_edits(word_list, revision, keys),
    )
    sync_queues(project)


def find_project(name: str) -> Project:
    """Return the project with the slug or name `name`. Raise InputError if there is none."""
    if project := find_by_name(Project.objects.exclude_deleted(), name):
        return project
    raise InputError(_("There is no project “%(name)s”.") % {"name": name})


def split_list_path(list_path: str) -> tuple[str, str]:
    """Split `PROJECT/LIST` into its two names. Raise InputError if `list_path` has another form."""
    project, _slash, word_list = list_path.partition("/")
    if not project or not word_list or "/" in word_list:
        raise InputError(_("Name a list as PROJECT/LIST, not “%(list_path)s”.") % {"list_path": list_path})
    return project, word_list


def find_list(list_path: str) -> WordList:
    """Return the list at `list_path`, which is `PROJECT/LIST`. Raise InputError if there is none."""
    project, name = split_list_path(list_path)
    if word_list := find_by_name(find_project(project).lists, name):
        return word_list
    raise InputError(_("There is no list “%(list_path)s”.") % {"list_path": list_path})


def find_or_build_project(name: str, language: str = "") -> Project:
    """Return the project `name` for an import. A new one is unsaved, in case the file is rejected.

    Raise InputError if `language` lower-cases differently from the project's language.
    """
    project = find_by_name(Project.objects.exclude_deleted(), name)
    if project is None:
        return _assign_slug(Project(name=name, language=language))
    if language and not project.language:
        validate_language_change(project, language)
    elif language and to_lower("I", language) != to_lower("I", project.language):
        message = _(
            "The project's language is %(current)s, whose lower case differs from that of %(requested)s."
        )
        raise InputError(message % {"current": project.language, "requested": language})
    return project


def find_or_build_list(project_name: str, name: str, use: str = "", language: str = "") -> WordList:
    """Return the list `name` for an import. A new project or list is unsaved, in case the file is rejected.

    Raise InputError if the list exists with a use other than `use`.
    """
    project = find_or_build_project(project_name, language)
    if not project.pk:
        return build_list(project, name, use or ListUse.TRAINING)
    word_list = find_by_name(project.lists, name) or build_list(project, name, use or ListUse.TRAINING)
    if use and use != word_list.use:
        message = _(
            "“%(name)s” is a %(use)s list. Change its use in its settings, or import into a new list."
        )
        raise InputError(message % {"name": word_list.name, "use": word_list.get_use_display()})
    return word_list


class DuplicateNameError(InputError):
    """A project or list of that name was created concurrently."""


def _insert_row(instance: ReservableRow) -> None:
    try:
        instance.save(force_insert=True)
    except IntegrityError as error:
        raise DuplicateNameError(_("There is already one called “%(name)s”.") % {"name": instance}) from error


class ReservedRows:
    """New projects, lists or sources that must not exist until the change set that fills them is published.

    Entries and pages refer to them by id, so they need ids first. The rows are therefore inserted and
    immediately deleted. Neither database reuses an id.
    """

    def __init__(self, *instances: ReservableRow | None) -> None:
        self.instances = [instance for instance in instances if instance and instance._state.adding]
        if self.instances:
            with transaction.atomic():
                self.save()
                for instance in reversed(self.instances):
                    type(instance).objects.filter(pk=instance.pk).delete()
                    instance._state.adding = True

    def save(self) -> None:
        """Insert the rows. Call it in the publishing transaction, whose commit checks the foreign keys."""
        for instance in self.instances:
            _insert_row(instance)


def undo_retirement(reverted_changes: Iterable[ChangeSet], *, is_merge_active: bool = False) -> None:
    """Make the parents of the merges in `reverted_changes` training lists again.

    With `is_merge_active`, as when that undo is itself undone, retire them again.
    """
    old_use, new_use = (
        (ListUse.TRAINING, ListUse.LEXICON) if is_merge_active else (ListUse.LEXICON, ListUse.TRAINING)
    )
    for change in reverted_changes:
        if change.kind == ChangeSetKind.UNDO:
            undo_retirement(
                ChangeSet.objects.filter(reversals__change=change), is_merge_active=not is_merge_active
            )
        elif change.kind == ChangeSetKind.PREPARATION and hasattr(change, "preparation"):
            parents = change.preparation.retired.filter(use=old_use)
            if not is_merge_active and parents:
                _copy_decisions_to_parents(change.preparation, list(parents))
            parents.update(use=new_use)


def _copy_decisions_to_parents(merge: Preparation, parents: list[WordList]) -> None:
    """Give `parents` the decisions that were made in the merged list while they were retired."""
    assert merge.new_list
    change = ChangeSet(
        project=merge.new_list.project,
        kind=ChangeSetKind.PREPARATION,
        note=_("Words decided in the merged list"),
    )
    store.write_interactive(change, propagation.compute_unmerge_edits(merge.new_list, parents))


@jobs.task("projects.change_language", queue_name="short")
def change_language(project_id: int, language: str) -> Json:
    """Run `set_language` as a job."""
    project = Project.objects.get(pk=project_id)
    result = {"url": project.get_absolute_url()}
    set_language(project, language, on_publish=partial(jobs.confirm_commit, result))
    return result
