"""The export page of a list. It is here because it offers the project's rounds and pattern sets."""

from typing import Any

from django import forms
from django.http import HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from hyphsite.errors import InputError
from hyphsite.forms import catch_input_errors
from patterns.formats.reader import MAX_BYTES, read_patterns
from patterns.models import PatternSet
from patterns.models.rounds import get_round_revision
from patterns.training.pattern_sets import query_pattern_sets
from wordlists import store
from wordlists.browse.forms import SearchForm
from wordlists.exporting.differing_words import WordHyphenator
from wordlists.exporting.export_formats import EXPORT_FORMATS
from wordlists.exporting.exports import ListExport, resolve_revision
from wordlists.exporting.views import stream_export
from wordlists.models import Project, Role, WordList
from wordlists.projects.credits import collect_credits
from wordlists.projects.web import ProjectRequest, require_role

FILTER_FIELDS = (
    "q",
    "mode",
    "hyphenated",
    "ignore_accents",
    "status",
    "conflicts",
    "kind",
    "source",
    "reviewer",
)


class ExportForm(SearchForm):
    """The export options. It extends the search form, so that search results can be exported."""

    format = forms.ChoiceField(
        label=_("Format"),
        choices=[(name, format.label) for name, format in EXPORT_FORMATS.items()],
        initial="wlh",
        widget=forms.RadioSelect,
    )
    weights = forms.BooleanField(
        label=_("With weights"),
        required=False,
        help_text=_("As digits in the words, the way patgen reads them."),
    )
    run = forms.TypedChoiceField(label=_("As it stood in"), required=False, coerce=int, empty_value=None)
    change = forms.IntegerField(
        label=_("Or after change set"),
        required=False,
        min_value=1,
        help_text=_("Its number is on the Activity page."),
    )
    differing_from = forms.ModelChoiceField(
        PatternSet.objects.none(),
        label=_("Patterns of this project"),
        required=False,
        empty_label=_("none"),
        help_text=_("Only the sourced and reviewed words that they break differently are written."),
    )
    patterns_file = forms.FileField(
        label=_("Or the pattern file that your program uses"),
        required=False,
        help_text=_("Such as hyph-en-us.tex or hyph_de_DE.dic."),
    )

    def __init__(self, word_list: WordList, *args: Any, **options: Any) -> None:
        super().__init__(word_list, *args, **options)
        self.word_list = word_list
        rounds = self.project.rounds.only("project", "number")
        self.round_choices = [("", gettext("now")), *((round_.number, str(round_)) for round_ in rounds)]
        fields: dict[str, Any] = self.fields
        fields["run"].choices = self.round_choices
        fields["differing_from"].queryset = query_pattern_sets(self.project)

    def get_fieldsets(self) -> list[tuple[object, list[forms.BoundField], bool]]:
        """Return (title, fields, whether any has a value) for each collapsible section of the form."""
        filters = tuple(name for name in FILTER_FIELDS if name != "kind" or self.project.marks_kinds)
        names_by_title = {
            gettext("Only words that patterns get wrong"): ("differing_from", "patterns_file"),
            gettext("Only some words"): filters,
            gettext("An earlier revision"): ("run", "change"),
        }
        fieldsets: list[tuple[object, list[forms.BoundField], bool]] = []
        for title, names in names_by_title.items():
            fields = [self[name] for name in names]
            fieldsets.append((title, fields, any(field.value() for field in fields if field.name != "mode")))
        return fieldsets

    def build_export(self) -> ListExport:
        """Return the export that the validated form describes."""
        values = self.cleaned_data
        revision = resolve_revision(
            self.project, values["change"], get_round_revision(self.project, values["run"])
        )
        return ListExport(
            self.word_list,
            values["format"],
            self.query,
            revision=revision,
            weights=values["weights"],
            differing_from=self._build_hyphenator(),
        )

    def _build_hyphenator(self) -> WordHyphenator | None:
        """Return the hyphenator of the chosen set or file, if any. Raise `InputError` if both are given."""
        pattern_set, upload = self.cleaned_data["differing_from"], self.cleaned_data["patterns_file"]
        if not upload:
            return pattern_set.get_hyphenator() if pattern_set else None
        if pattern_set:
            raise InputError(gettext("Choose patterns of this project or a file, not both."))
        project = self.project
        file = read_patterns(upload.read(MAX_BYTES + 1), upload.name, language=project.language)
        return file.build_hyphenator(
            (file.left or project.left, file.right or project.right), project.language
        )


@require_role(Role.VIEWER)
def export_list(request: ProjectRequest, project: Project, word_list: WordList) -> HttpResponseBase:
    """Show the export form or, for a valid POST, stream the file."""
    if request.method != "POST":
        form = ExportForm(word_list, initial=request.GET.dict())
    elif (form := ExportForm(word_list, request.POST, files=request.FILES)).is_valid():
        with catch_input_errors(form):
            return stream_export(form.build_export(), with_credits="with_credits" in request.POST)
    context = {
        "word_list": word_list,
        "counts": word_list.counts,
        "form": form,
        "credits": collect_credits(project, [word_list.pk], store.get_latest_revision(project)),
        "round_choices": form.round_choices,
    }
    return render(request, "exporting/export.html", context)
