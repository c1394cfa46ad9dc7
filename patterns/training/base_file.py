"""A project's base file: the imported pattern file, its manual edits, and the diff of all changes to it.

    imported file ──manual edits──▶ edited file ──a round's corrections──▶ the round's file

Every round starts again from the edited file, so an undone decision or edit has no effect on the result.
"""

from functools import lru_cache

import msgspec
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from patterns.engine.pattern_table import join_pattern, split_pattern
from patterns.formats.editable_file import EditablePatternFile, format_unified_diff
from patterns.formats.edits import Edit, parse_edit
from patterns.models import PatternEdit, PatternSet, Pin, Round, RoundKind, SetFile, Setup
from patterns.training.pattern_sets import export_set, query_pattern_sets, save_set_file
from patterns.training.recipes import load_setup
from wordlists import store
from wordlists.history.changes import find_undo_ids
from wordlists.models import ChangeSet, ChangeSetKind, ListUse, Project

MIN_TRAINING_LIST_SIZE = 1000  # Fewer hyphenated words are test cases, too few to train on.


def get_base_file_set(project: Project) -> PatternSet | None:
    """Return the pattern set of the base file of `project`, or None if it has no base file."""
    return query_pattern_sets(project).filter(pk=load_setup(project).base_file_id or 0).first()


def require_base_file_set(project: Project) -> PatternSet:
    """Return the pattern set of the base file of `project`. Raises InputError if it has no base file."""
    if base_set := get_base_file_set(project):
        return base_set
    raise InputError(_("“%(project)s” keeps no pattern file.") % {"project": project})


def set_base_file(pattern_set: PatternSet) -> tuple[str, ...]:
    """Make rounds patch the file of the imported `pattern_set`, and return notes for the user.

    The pins and the manual edits of the previous base file move to it. Raises InputError, and changes
    nothing, if the file cannot take one of the active edits.
    """
    project, file = pattern_set.project, load_set_file(pattern_set)
    with store.lock_project(project):
        previous_set = get_base_file_set(project)
        moved_edits = []
        if previous_set and previous_set != pattern_set:
            moved_edits = load_active_edits(previous_set)
            previous_set.edits.update(pattern_set=pattern_set)
            previous_set.pins.update(pattern_set=pattern_set)
            _validate_replay(file, load_active_edits(pattern_set))
        fields = {"base_file": pattern_set, "base_file_since": timezone.now()}
        Setup.objects.update_or_create(project=project, defaults=fields)
    if not moved_edits:
        return ()
    message = _("The next round applies the manual edits to the new file too: %(edits)s")
    return (message % {"edits": "; ".join(pattern_edit.change.note for pattern_edit in moved_edits)},)


def _validate_replay(file: EditablePatternFile, edits: list[PatternEdit]) -> None:
    """Apply `edits` to `file` in order. Raises InputError, which lists the failed edits, if there are any."""
    failures = []
    for pattern_edit in edits:
        edit, change = msgspec.convert(pattern_edit.edit, Edit), pattern_edit.change
        try:
            _validate_against_rules(file, edit)
            file = file.apply_edit(edit)
        except InputError as error:
            failures.append(f"{change} {change.note}: {error}")
    if failures:
        message = _(
            "The base file has not changed, because %(name)s cannot take these manual edits. Undo them, "
            "then choose the file again. %(failures)s"
        )
        raise InputError(message % {"name": file.name, "failures": " ".join(failures)})


def format_base_file_notes(notes: tuple[str, ...]) -> tuple[str, ...]:
    """Join the reader's `notes` into one message, which says that the file itself is unaltered."""
    message = _("Your file keeps every line. This is only about how Hyphsite reads it: %(notes)s")
    return (message % {"notes": " ".join(notes)},) if notes else ()


def has_training_data(project: Project, excluded_set: PatternSet | None = None) -> bool:
    """Return whether a training list of `project` is hyphenated or pinned, ignoring `excluded_set`."""
    lists = project.lists.filter(use=ListUse.TRAINING)
    pins = Pin.objects.filter(word_list__in=lists).exclude(pattern_set=excluded_set)
    return pins.exists() or any(word_list.counts["sourced"] >= MIN_TRAINING_LIST_SIZE for word_list in lists)


def clear_base_file(project: Project) -> None:
    """Make the rounds of `project` train new patterns from its lists. The file and its edits stay stored."""
    Setup.objects.filter(project=project).update(base_file=None)


def load_set_file(pattern_set: PatternSet, edits: list[PatternEdit] | None = None) -> EditablePatternFile:
    """Return the file of `pattern_set` with `edits` applied.

    The file of a set that has none stored is its TeX export. That is stored on first use, because an export
    depends on the project's current settings, and diffs and repeated rounds need a fixed file.
    """
    set_file = SetFile.objects.filter(pattern_set=pattern_set).first()
    set_file = set_file or save_set_file(pattern_set, EditablePatternFile(*export_set(pattern_set, "tex")))
    edits_json = msgspec.json.encode([pattern_edit.edit for pattern_edit in edits or ()])
    return _load_edited_file(bytes(set_file.packed), pattern_set.project.language, edits_json)


@lru_cache(maxsize=4)
def _load_edited_file(packed: bytes, language: str, edits_json: bytes) -> EditablePatternFile:
    """Deserialise `packed` and apply `edits_json`.

    It is cached: parsing a large file is too slow for a preview.
    """
    file = EditablePatternFile.deserialise(packed, language)
    for edit in msgspec.json.decode(edits_json, type=list[Edit]):
        file = file.apply_edit(edit)
    return file


def load_active_edits(base_set: PatternSet) -> list[PatternEdit]:
    """Return the edits of `base_set` that have not been undone, oldest first."""
    edits = list(base_set.edits.select_related("change__author").order_by("pk"))
    undone_ids = find_undo_ids([pattern_edit.pk for pattern_edit in edits])
    return [pattern_edit for pattern_edit in edits if pattern_edit.pk not in undone_ids]


def get_last_patch_round(base_set: PatternSet) -> Round | None:
    """Return the latest round that patched `base_set`, or None."""
    return base_set.project.rounds.filter(base=base_set, kind=RoundKind.PATCH).first()


def get_current_set(project: Project) -> PatternSet | None:
    """Return the set that is exported or released when none is specified, or None if `project` has none.

    With a base file, that is its latest patch round, a later round trained with `--profile`, or the file.
    """
    setup, rounds = load_setup(project), project.rounds.all()
    if setup.base_file_id:
        rounds = rounds.filter(
            Q(kind=RoundKind.PATCH, base=setup.base_file_id)
            | Q(kind=RoundKind.TRAIN, created__gt=setup.base_file_since)
        )
    set_id = rounds.values_list("pattern_set", flat=True).first() or setup.base_file_id
    return query_pattern_sets(project).get(pk=set_id) if set_id else None


def load_current_file(base_set: PatternSet) -> EditablePatternFile:
    """Return the file that the editor shows: the last round's file, with the later edits applied.

    If there is no such round, or one of its edits was undone, return the imported file with all active edits.
    """
    edits, round_ = load_active_edits(base_set), get_last_patch_round(base_set)
    applied_edit_ids = round_.correction.edit_ids if round_ and round_.correction else []
    if round_ and applied_edit_ids == [pattern_edit.pk for pattern_edit in edits[: len(applied_edit_ids)]]:
        return load_set_file(
            query_pattern_sets(base_set.project).get(round=round_), edits[len(applied_edit_ids) :]
        )
    return load_set_file(base_set, edits)


def parse_manual_edit(file: EditablePatternFile, add_text: str, remove_text: str) -> Edit:
    """Parse an edit of `file`.

    Raises InputError if it is invalid, or if the file's libhyphen rules prevent it.
    """
    edit = parse_edit(add_text, remove_text, file.table, file.exceptions, file.language)
    _validate_against_rules(file, edit)
    return edit


def _validate_against_rules(file: EditablePatternFile, edit: Edit) -> None:
    """Raise InputError if the libhyphen rules of `file` prevent `edit`."""
    rules = file.contents.rules
    if rules and rules.tex_loss_reason and edit.exceptions:
        message = _("%(reason)s So a whole word cannot be typed here. Decide the word, then press Retrain.")
        raise InputError(message % {"reason": rules.tex_loss_reason})
    if rules and (
        read_only_lines := [
            line for line in rules.changes if split_pattern(line.partition("/")[0])[0] in edit.patterns
        ]
    ):
        raise InputError(
            _("“%(line)s” changes the spelling, and cannot be edited here.") % {"line": read_only_lines[0]}
        )


def save_edit(
    project: Project, author: User | None, add_text: str, remove_text: str, note: str = ""
) -> ChangeSet:
    """Save a manual edit of the base file as a change set, which the next round applies.

    Raises InputError if `project` has no base file, or if the edit is invalid or changes nothing.
    """
    base_set = require_base_file_set(project)
    file = load_current_file(base_set)
    if not (edit := parse_manual_edit(file, add_text, remove_text)):
        raise InputError(_("That changes nothing in the file."))
    file.apply_edit(edit)  # Raises InputError if the edit cannot be applied.
    note = " ".join([f"[{summarise_edit(file, edit)}]", note.strip()]).strip()
    with store.lock_project(project):
        if get_base_file_set(project) != base_set:
            raise InputError(_("The base file has just been replaced. Check the edit, and save it again."))
        change = project.changes.create(kind=ChangeSetKind.PATTERNS, author=author, note=note)
        PatternEdit.objects.create(change=change, pattern_set=base_set, edit=msgspec.to_builtins(edit))
    return change


def summarise_edit(file: EditablePatternFile, edit: Edit) -> str:
    """Return a summary of how `edit` changes `file`, such as `+ sub3l, 1ba → 3ba, − soft-ware`."""
    pairs = [
        [
            join_pattern(letters, digits) if any(digits) else ""
            for digits in (file.table.get(letters, ()), new)
        ]
        for letters, new in edit.patterns.items()
    ]
    pairs += [[file.exceptions.get(word, ""), text] for word, text in edit.exceptions.items()]
    descriptions = (
        f"{old} → {new}" if old and new else f"+ {new}" if new else f"− {old}" for old, new in pairs
    )
    return ", ".join(descriptions)


def export_diff(pattern_set: PatternSet) -> tuple[str, bytes]:
    """Return the name and contents of the unified diff from the imported file to the file of `pattern_set`.

    Raises InputError if `pattern_set` has no file.
    """
    origin = pattern_set.release.origin if hasattr(pattern_set, "release") else pattern_set
    round_ = getattr(origin, "round", None)
    if not hasattr(pattern_set, "file"):
        raise InputError(_("“%(set)s” is not a base file, so it has no diff.") % {"set": pattern_set})
    old_file, new_file = load_set_file(round_.base if round_ else origin), load_set_file(pattern_set)
    patch = round_.correction if round_ else None
    fixed_words, changed_count = (patch.fixed_words, patch.changed_count) if patch else ([], 0)
    if hasattr(pattern_set, "release"):  # It also corrects the words that its round did not.
        facts = pattern_set.release.facts
        fixed_words, changed_count = facts.get("fixed_words", []), facts.get("changed_count", 0)
    edit_changes = ChangeSet.objects.filter(pk__in=patch.edit_ids if patch else []).order_by("pk")
    notes = edit_changes.values_list("note", flat=True)
    diff = format_unified_diff(old_file, new_file, fixed_words, changed_count, notes)
    return f"{old_file.name}.patch", diff


def list_changed_lines(pattern_set: PatternSet) -> list[str]:
    """Return the decoded lines of the diff of `pattern_set` that start with + or -."""
    lines = export_diff(pattern_set)[1].partition(b"\n@@")[2].splitlines()
    codec = load_set_file(pattern_set).codec
    return [line.decode(codec, "replace") for line in lines if line.startswith((b"+", b"-"))]
