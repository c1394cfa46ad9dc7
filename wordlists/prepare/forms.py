"""The form of each operation. `get_arguments` returns the keyword arguments of the operation's function."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from hyphsite.forms import catch_input_errors
from wordlists import store
from wordlists.models import ListUse, Source, WordList
from wordlists.prepare.weights import MAX_WEIGHT
from wordlists.projects.credits import find_list_sources
from wordlists.projects.lists import build_list
from wordlists.projects.names import find_by_name


def _build_checkbox_field(label: Any, help_text: Any = "", initial: bool = False) -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, initial=initial, required=False)


def _build_text_field(label: Any, max_length: int, help_text: Any = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, max_length=max_length, required=False)


class TableUploadForm(forms.Form):
    """Takes the file of an operation that needs one."""

    file = forms.FileField(label=_("Table"), help_text=_("CSV, tab-separated or Excel. It may be gzipped."))


class OperationForm(forms.Form):
    """The base class of the forms for an operation on `word_list`."""

    non_argument_fields: tuple[str, ...] = ()
    # Field names are stored in `Preparation.answers`, so they cannot change when a parameter is renamed.
    parameter_by_field: Mapping[str, str] = {}

    def __init__(self, word_list: WordList, data: Any = None, initial: Any = None) -> None:
        super().__init__(data, initial=initial)
        self.word_list = word_list
        self.configure_fields(self.fields)

    def configure_fields(self, fields: dict[str, Any]) -> None:
        """Adjust `fields` for `word_list`. Subclasses override this."""

    def get_answers(self) -> dict[str, Any]:
        """Return the raw field values as JSON, from which the form can be rebuilt."""
        return {field.name: field.data for field in self}

    def get_arguments(self) -> dict[str, Any]:
        """Return the cleaned values that the operation's function takes as keyword arguments."""
        return {
            self.parameter_by_field.get(name, name): value
            for name, value in self.cleaned_data.items()
            if name not in self.non_argument_fields
        }


class FilterForm(OperationForm):
    """The base class for operations that remove words. `reviewed_too` is shown as the last field."""

    parameter_by_field: Mapping[str, str] = {"reviewed_too": "include_reviewed"}

    reviewed_too = _build_checkbox_field(_("Also remove reviewed words"))

    def configure_fields(self, fields: dict[str, Any]) -> None:
        fields["reviewed_too"] = fields.pop("reviewed_too")


class FrequencyFilterForm(FilterForm):
    """The arguments of `keep_frequent_words`."""

    parameter_by_field = {
        **FilterForm.parameter_by_field,
        "least": "min_frequency",
        "or_attested": "keep_multi_file",
        "uncounted_too": "include_uncounted",
    }

    least = forms.IntegerField(label=_("Lowest frequency to keep"), min_value=1, max_value=10**15, initial=5)
    or_attested = _build_checkbox_field(_("Keep rarer words if two sources have them"))
    uncounted_too = _build_checkbox_field(_("Also remove words whose frequency is not known"))


class AttestationFilterForm(FilterForm):
    """The arguments of `keep_attested_words`."""

    parameter_by_field = {**FilterForm.parameter_by_field, "least": "min_file_count"}

    least = forms.IntegerField(
        label=_("Fewest sources"),
        help_text=_("A source is a file that was imported into this list."),
        min_value=2,
        max_value=100,
        initial=2,
    )


class OtherListsForm(FilterForm):
    """The arguments of the filters that compare with other lists."""

    lists = forms.ModelMultipleChoiceField(
        WordList.objects.none(), label=_("Lists"), widget=forms.CheckboxSelectMultiple
    )

    def configure_fields(self, fields: dict[str, Any]) -> None:
        super().configure_fields(fields)
        fields["lists"].queryset = self.word_list.project.lists.exclude(pk=self.word_list.pk)


class AddFormsForm(OperationForm):
    """The base class for operations that add lemmas or inflected forms."""

    parameter_by_field = {"add": "scope"}

    add = forms.ChoiceField(
        label=_("Add"),
        choices=[("base", _("The base forms of the listed words")), ("all", _("All their inflected forms"))],
        initial="base",
        widget=forms.RadioSelect,
    )


class StemsForm(AddFormsForm):
    """The arguments of `add_forms_from_stems`."""

    dictionary = forms.ModelChoiceField(WordList.objects.none(), label=_("List of the dictionary's forms"))

    def configure_fields(self, fields: dict[str, Any]) -> None:
        fields["dictionary"].queryset = self.word_list.project.lists.exclude(pk=self.word_list.pk)


class LemmasForm(AddFormsForm):
    """The arguments of `add_forms`, and the credit for its table."""

    non_argument_fields = ("citation", "licence")

    citation = _build_text_field(_("Source of the table"), 1000)
    licence = _build_text_field(_("Licence"), 200)
    word_column = _build_text_field(
        _("Column of forms"), 100, _("Its header or number. Otherwise the first is taken.")
    )
    lemma_column = _build_text_field(_("Column of base forms"), 100)
    encoding = forms.CharField(label=_("Encoding"), max_length=40, initial="utf-8")


class WeightsForm(OperationForm):
    """The arguments of `weigh_by_frequency`."""

    base = forms.IntegerField(
        label=_("Base of the logarithm"),
        help_text=_(
            "With 10, the weight of a word seen 10 to 99 times is doubled, up to 999 times tripled, "
            "and so on. No weight is raised above 9."
        ),
        min_value=2,
        max_value=1000,
        initial=10,
    )
    replace_weights = _build_checkbox_field(_("Discard the weights from files and merges"))


class ResolveConflictsForm(OperationForm):
    """The arguments of `resolve_conflicts`."""

    parameter_by_field = {"how": "strategy"}

    how = forms.ChoiceField(
        label=_("Take"),
        choices=[
            ("fullest", _("The hyphenation that contains the others")),
            ("shared", _("Only the breaks that all hyphenations share")),
            ("source", _("The hyphenation of one source")),
        ],
        initial="fullest",
        widget=forms.RadioSelect,
    )
    source = forms.ModelChoiceField(
        Source.objects.none(), label=_("Source to prefer"), required=False, empty_label=_("none")
    )

    def configure_fields(self, fields: dict[str, Any]) -> None:
        project = self.word_list.project
        sources = find_list_sources(project, [self.word_list.pk], store.get_latest_revision(project))
        fields["source"].queryset = Source.objects.filter(pk__in=[source.pk for source in sources])

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["how"] == "source" and not self.cleaned_data["source"]:
            self.add_error("source", _("Choose the source to prefer."))


class NewListForm(OperationForm):
    """The base class for operations that fill a new list with words from `get_parent_lists`."""

    non_argument_fields: tuple[str, ...] = ("name",)
    use = ListUse.TRAINING

    name = forms.CharField(label=_("Name of the new list"), max_length=100)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        with catch_input_errors(self, "name"):
            self.build_new_list()
        return name

    def build_new_list(self) -> WordList:
        """Return the list to fill. It is unsaved, unless an undo has left an empty list of that name."""
        name, project = self.cleaned_data["name"], self.word_list.project
        existing_list = find_by_name(project.lists.filter(use=self.use).exclude(pk=self.word_list.pk), name)
        return (
            existing_list
            if existing_list and not existing_list.counts["total"]
            else build_list(project, name, self.use)
        )

    def get_parent_lists(self) -> list[WordList]:
        """Return the lists that supply the new list's words."""
        return [self.word_list]

    def get_replaced_lists(self) -> list[WordList]:
        """Return the training lists that the new list replaces."""
        return []


class ValidationSplitForm(NewListForm):
    """The arguments for moving words to a new validation list."""

    use = ListUse.VALIDATION
    parameter_by_field = {"reviewed_too": "include_reviewed"}

    percent = forms.IntegerField(
        label=_("Share of the sourced words, in per cent"), min_value=1, max_value=50, initial=10
    )
    reviewed_too = _build_checkbox_field(
        _("Also set reviewed words aside"), _("The patterns then no longer learn them.")
    )

    def configure_fields(self, fields: dict[str, Any]) -> None:
        fields["name"].initial = _("%(name)s validation") % {"name": self.word_list.name[:35]}


class MergeForm(NewListForm):
    """The arguments of `merge_lists`, with one weight field per list."""

    corrections = forms.ModelChoiceField(
        WordList.objects.none(),
        label=_("Corrections"),
        help_text=_("That list's breaks win over all others, except those that a reviewer decided."),
        required=False,
        empty_label=_("none"),
    )
    retire = _build_checkbox_field(
        _("Train on the new list instead of the merged ones"),
        _("They are kept as lexicons. Otherwise their breaks would go on competing with the corrections."),
        initial=True,
    )

    def configure_fields(self, fields: dict[str, Any]) -> None:
        lists = self.word_list.project.lists.exclude(use=ListUse.VALIDATION)
        self.list_by_field = {f"weight_{word_list.slug}": word_list for word_list in lists}
        fields["corrections"].queryset = lists
        for index, (name, word_list) in enumerate(self.list_by_field.items()):
            fields[name] = forms.IntegerField(
                label=_("Weight of %(name)s") % {"name": word_list.name},
                help_text="" if index else _("From 1 to 9. A list with no weight is left out."),
                min_value=1,
                max_value=MAX_WEIGHT,
                required=False,
                initial=min(word_list.weight, MAX_WEIGHT) if word_list == self.word_list else None,
                widget=forms.NumberInput({"placeholder": _("left out")}),
            )
        self.order_fields([*self.list_by_field, "corrections", "name", "retire"])

    def clean(self) -> None:
        if not self.errors and len(self.get_parent_lists()) < 2:
            raise forms.ValidationError(_("Give a weight to at least two lists, or choose corrections."))

    def get_arguments(self) -> dict[str, Any]:
        values = self.cleaned_data
        weights = {
            word_list: values[name] or 1
            for name, word_list in self.list_by_field.items()
            if values[name] or word_list == values["corrections"]
        }
        return {"weights": weights, "corrections": values["corrections"]}

    def get_parent_lists(self) -> list[WordList]:
        return list(self.get_arguments()["weights"])

    def get_replaced_lists(self) -> list[WordList]:
        return [
            word_list
            for word_list in self.get_parent_lists()
            if word_list.use == ListUse.TRAINING and self.cleaned_data["retire"]
        ]
