"""The registry of preparation operations.

To add one, write a generator (see context.py) and a form, and list them here.
"""

from collections.abc import Callable
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from wordlists.prepare import conflicts, filters, forms, lemmas, list_merge, weights
from wordlists.prepare.context import BlockIterator


class PreparationOperation(NamedTuple):
    """One operation: its labels, its form and its generators."""

    group: object
    label: object
    description: object
    form_class: type[forms.OperationForm]
    edit_list: Callable[..., BlockIterator] | None = None  # yields changes to the list itself
    fill_new_list: Callable[..., BlockIterator] | None = None  # yields the entries of a new list
    needs_file: bool = False


CLEAN_GROUP, IMPROVE_GROUP, COMBINE_GROUP = _("Clean"), _("Improve"), _("Combine")

OPERATIONS = {
    "frequent": PreparationOperation(
        CLEAN_GROUP,
        _("Keep frequent words"),
        _("Most misspellings in a corpus are rare."),
        forms.FrequencyFilterForm,
        filters.keep_frequent_words,
    ),
    "attested": PreparationOperation(
        CLEAN_GROUP,
        _("Keep words that several sources have"),
        _("Two sources seldom make the same mistake."),
        forms.AttestationFilterForm,
        filters.keep_attested_words,
    ),
    "known": PreparationOperation(
        CLEAN_GROUP,
        _("Keep words known to a lexicon"),
        _("A word stays if any of the chosen lists has it."),
        forms.OtherListsForm,
        filters.keep_known_words,
    ),
    "subtract": PreparationOperation(
        CLEAN_GROUP,
        _("Remove the words of another list"),
        _("Such as names, or the words of another language."),
        forms.OtherListsForm,
        filters.subtract_lists,
    ),
    "forms": PreparationOperation(
        IMPROVE_GROUP,
        _("Add base or inflected forms"),
        _("From a table with a form and its base form (lemma) on each row. They are added bare."),
        forms.LemmasForm,
        lemmas.add_forms,
        needs_file=True,
    ),
    "stems": PreparationOperation(
        IMPROVE_GROUP,
        _("Add forms from a dictionary"),
        _("The same, from a list into which a Hunspell dictionary was imported with all its forms."),
        forms.StemsForm,
        lemmas.add_forms_from_stems,
    ),
    "weights": PreparationOperation(
        IMPROVE_GROUP,
        _("Weight by frequency"),
        _("The patterns then take more care over the words that readers meet most."),
        forms.WeightsForm,
        weights.weigh_by_frequency,
    ),
    "settle": PreparationOperation(
        IMPROVE_GROUP,
        _("Resolve conflicts"),
        _("All at once, by one principle. Conflicts with a reviewer's decision are left for review."),
        forms.ResolveConflictsForm,
        conflicts.resolve_conflicts,
    ),
    "validation": PreparationOperation(
        IMPROVE_GROUP,
        _("Set aside a validation list"),
        _("Its words score the patterns and never train them."),
        forms.ValidationSplitForm,
        filters.remove_validation_words,
        filters.copy_validation_words,
    ),
    "merge": PreparationOperation(
        COMBINE_GROUP,
        _("Merge lists"),
        _("Into a new list, with a weight for each, and corrections that win."),
        forms.MergeForm,
        fill_new_list=list_merge.merge_lists,
    ),
    "intersect": PreparationOperation(
        COMBINE_GROUP,
        _("Intersect with other lists"),
        _("A word stays if all of the chosen lists have it."),
        forms.OtherListsForm,
        filters.intersect_lists,
    ),
}
