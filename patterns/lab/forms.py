"""The lab's forms: importing patterns, the playground, profiles, cross-validation and tuning."""

from pathlib import PurePath
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from hyphsite.forms import ReplaceSettingsForm
from patterns.engine.recipe import MAX_LEVEL, MAX_PARAMETER, MAX_PATTERN_LETTERS, Profile
from patterns.formats import profiles
from patterns.formats.bundled import find_language, list_languages
from patterns.formats.reader import MAX_BYTES
from patterns.lab.playground import MAX_TEXT_LENGTH
from patterns.models import CustomProfile, PatternSet
from patterns.training import pattern_sets
from patterns.training.base_file import get_base_file_set, has_training_data
from patterns.training.recipes import load_recipes, load_setup
from wordlists.models import MAX_HYPHEN_MINIMUM, ListUse, Project

MAX_NAME_LENGTH = 60
LEVEL_PARAMETERS = {
    "shortest": (_("Shortest"), MAX_PATTERN_LETTERS),
    "longest": (_("Longest"), MAX_PATTERN_LETTERS),
    "good_weight": (_("Good weight"), MAX_PARAMETER),
    "bad_weight": (_("Bad weight"), MAX_PARAMETER),
    "threshold": (_("Threshold"), MAX_PARAMETER),
}
GOAL_CHOICES = [
    ("accurate", _("Fewest bad breaks, without missing more than correctopt, or than the limit below")),
    ("smallest", _("Fewest patterns, with no more errors than correctopt")),
    ("f-score", _("Highest F(1/7), which gives up many breaks to avoid a bad one")),
]


def build_set_field(
    project: Project, label: Any, empty_label: Any = None
) -> "forms.ModelChoiceField[PatternSet]":
    """Return a field for choosing one of the sets of `project`. It is optional if `empty_label` is given."""
    return forms.ModelChoiceField(
        pattern_sets.query_pattern_sets(project),
        label=label,
        empty_label=empty_label,
        required=not empty_label,
    )


def build_minimum_field(label: Any) -> forms.IntegerField:
    """Return a field for a left or right hyphen minimum."""
    return forms.IntegerField(label=label, min_value=1, max_value=MAX_HYPHEN_MINIMUM)


def build_base_file_field(project: Project) -> forms.BooleanField:
    """Return the checkbox that makes an imported file the base file.

    It is initially checked if `project` has a base file, or has neither rounds nor training data.
    """
    return forms.BooleanField(
        label=_("Patch this file"),
        required=False,
        initial=bool(get_base_file_set(project))
        or not (has_training_data(project) or project.rounds.exists()),
        help_text=_(
            "Retrain then adds a few lines for the words that you correct, and changes nothing else."
        ),
    )


class ExistingPatternsForm(forms.Form):
    """Imports the patterns that LibreOffice ships for a language."""

    tag = forms.ChoiceField(label=_("Language"), choices=lambda: [("", "—"), *list_languages()])

    def __init__(self, project: Project, data: QueryDict | None) -> None:
        language = find_language(project.language)
        super().__init__(data, initial={"tag": language and language.tag}, auto_id="existing_%s")
        self.fields["keep"] = build_base_file_field(project)

    def save(self, project: Project) -> tuple[PatternSet, tuple[str, ...]]:
        """Import the chosen language's patterns into `project`, and return the set and any warnings."""
        return pattern_sets.import_bundled_patterns(project, self.cleaned_data["tag"])


class PatternFileForm(forms.Form):
    """Imports an uploaded pattern file."""

    file = forms.FileField(
        label=_("File"), help_text=_("A .pat, .pat.txt, .tex, .dic, .xml or .pattern file.")
    )
    included = forms.FileField(
        label=_("The file that it reads"),
        required=False,
        help_text=_("Only if it has an \\input line: hyph-nb.tex reads hyph-no.tex."),
    )
    name = forms.CharField(label=_("Name"), max_length=200, required=False)
    citation = forms.CharField(label=_("Who made them"), max_length=1000, required=False)
    licence = forms.CharField(
        label=_("Licence"),
        max_length=200,
        required=False,
        help_text=_("Leave it empty to take the one in the file's header."),
    )
    encoding = forms.CharField(
        label=_("Encoding"),
        max_length=40,
        initial="utf-8",
        required=False,
        help_text=_("Such as utf-8 or iso-8859-2. A .dic file names its own."),
    )

    def __init__(self, project: Project, *data: Any) -> None:
        super().__init__(*data)
        self.fields["keep"] = build_base_file_field(project)

    def save(self, project: Project) -> tuple[PatternSet, tuple[str, ...]]:
        """Import the uploaded file into `project`, and return the set and any warnings."""
        options = {name: self.cleaned_data[name] for name in ("name", "citation", "licence", "encoding")}
        file: UploadedFile = self.cleaned_data["file"]
        included_file = self.cleaned_data["included"]
        included = {included_file.name: included_file.read(MAX_BYTES + 1)} if included_file else {}
        data = file.read(MAX_BYTES + 1)
        return pattern_sets.import_patterns(
            project, data, file.name or "", load_included=included.get, **options
        )


class PlaygroundForm(forms.Form):
    """Takes a text, and one or two pattern sets to hyphenate it with."""

    text = forms.CharField(label=_("Text"), max_length=MAX_TEXT_LENGTH, widget=forms.Textarea({"rows": 5}))

    def __init__(self, project: Project, data: QueryDict | None) -> None:
        super().__init__(data)
        self.fields["first"] = build_set_field(project, _("Patterns"))
        self.fields["second"] = build_set_field(project, _("Beside them"), _("nothing"))
        self.fields["text"].widget.attrs |= {"lang": project.language.replace("_", "-"), "dir": "auto"}
        # With `maxlength`, browsers would silently truncate a longer paste.
        del self.fields["text"].widget.attrs["maxlength"]

    def get_pattern_sets(self) -> list[PatternSet]:
        return [pattern_set for name in ("first", "second") if (pattern_set := self.cleaned_data[name])]


class RecipeForm(ReplaceSettingsForm):
    """Chooses the recipe and the base patterns for the next round."""

    def __init__(self, project: Project, data: QueryDict | None) -> None:
        setup = load_setup(project)
        stored_values = {"name": setup.name, "base": setup.base_id}
        description_with_base = gettext("%(name)s on top of %(base)s") % {
            "name": setup.name,
            "base": setup.base,
        }
        super().__init__(
            data, stored_values, description_with_base if setup.base else setup.name, initial=stored_values
        )
        self.recipes = load_recipes(project)
        self.fields["name"] = forms.ChoiceField(
            label=_("Recipe"), choices=[(name, name) for name in self.recipes]
        )
        self.fields["base"] = build_set_field(project, _("On top of"), _("nothing: start from scratch"))
        self.fields["base"].help_text = _("The base patterns are kept, and new levels correct them.")


class ProfileForm(ReplaceSettingsForm):
    """Edits a custom profile, with one row of fields per level."""

    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)

    def __init__(
        self, data: QueryDict | None, custom_profile: CustomProfile, name: str, profile: Profile
    ) -> None:
        """Create a form that edits `custom_profile`, with `name` and `profile` as its initial values."""
        initial_values = {
            f"{field}_{level}": value
            for level, values in enumerate(profile, 1)
            for field, value in values._asdict().items()
        }
        levels = "; ".join(" ".join(map(str, level)) for level in custom_profile.levels or ())
        super().__init__(
            data,
            (custom_profile.name, levels),
            f"{custom_profile.name}: {levels}",
            initial={"name": name, **initial_values},
        )
        for level in range(1, MAX_LEVEL + 1):
            for field, (label, max_value) in LEVEL_PARAMETERS.items():
                aria_label = _("%(parameter)s of level %(level)d") % {"parameter": label, "level": level}
                widget = forms.NumberInput({"aria-label": aria_label})
                self.fields[f"{field}_{level}"] = forms.IntegerField(
                    min_value=1, max_value=max_value, required=False, widget=widget
                )

    def get_field_rows(self) -> list[list[forms.BoundField]]:
        """Return the bound fields, one row per level."""
        return [[self[f"{field}_{level}"] for field in LEVEL_PARAMETERS] for level in range(1, MAX_LEVEL + 1)]

    def get_levels(self) -> list[list[int]]:
        """Return the entered values of each level, up to the last non-empty row.

        Earlier empty rows are preserved, because dropping one would swap odd and even levels.
        """
        value_rows = ([self.cleaned_data[field.name] for field in row] for row in self.get_field_rows())
        levels = [list(filter(None, row)) for row in value_rows]
        while levels and not levels[-1]:
            levels.pop()
        return levels


class ProfileFileForm(forms.Form):
    """Takes an uploaded .in or .par profile file."""

    file = forms.FileField(label=_("Or read a .in or .par file"))

    def read_profile(self) -> tuple[str, Profile]:
        """Return a name derived from the uploaded file's name, and the file's profile."""
        file: UploadedFile = self.cleaned_data["file"]
        name = file.name or ""
        profile = profiles.read_profile(file.read(profiles.MAX_BYTES + 1), name)
        return PurePath(name).stem[:MAX_NAME_LENGTH], profile


class CrossValidationForm(forms.Form):
    """Chooses the lists, recipes and minimums to cross-validate."""

    lists = forms.TypedMultipleChoiceField(label=_("Lists"), coerce=int, widget=forms.CheckboxSelectMultiple)
    names = forms.MultipleChoiceField(label=_("Profiles"), widget=forms.CheckboxSelectMultiple)
    left = build_minimum_field(_("Left minimum"))
    right = build_minimum_field(_("Right minimum"))

    def __init__(self, project: Project, data: QueryDict | None) -> None:
        lists = [
            word_list
            for word_list in project.lists.filter(use=ListUse.TRAINING)
            if (counts := word_list.counts)["sourced"] or counts["reviewed"]
        ]
        self.recipes = load_recipes(project)
        default_names = [load_setup(project).name, "correctopt", "sizeopt", "base", "wortliste"]
        initial = {"lists": [word_list.pk for word_list in lists], "names": default_names}
        super().__init__(data, initial={**initial, "left": project.left, "right": project.right})
        fields: dict[str, Any] = self.fields
        fields["lists"].choices = [(word_list.pk, word_list.name) for word_list in lists]
        fields["names"].choices = [(name, name) for name in self.recipes]


class LimitsForm(forms.Form):
    """Limits on the missed breaks and the size. `max_missed_rate` is typed as a percentage."""

    max_missed_rate = forms.FloatField(
        label=_("Miss at most this percentage of the breaks"), min_value=0.01, max_value=99, required=False
    )
    max_patterns = forms.IntegerField(
        label=_("At most this many patterns"), min_value=1, max_value=1_000_000, required=False
    )

    def clean_max_missed_rate(self) -> float | None:
        percentage: float | None = self.cleaned_data["max_missed_rate"]
        return percentage and percentage / 100


class TuneForm(LimitsForm):
    """Chooses the duration, the goal and the limits of a tuning search."""

    seconds = forms.IntegerField(label=_("Seconds to search"), min_value=1, max_value=86_400, initial=120)
    goal = forms.ChoiceField(
        label=_("Goal"), choices=GOAL_CHOICES, initial="accurate", widget=forms.RadioSelect
    )
    field_order = ("seconds", "goal")

    def __init__(self, data: QueryDict | None) -> None:
        super().__init__(data)
        self.fields["max_patterns"].help_text = _(
            "If this is empty, three times as many as correctopt makes."
        )

    def clean(self) -> None:
        if self.cleaned_data.get("max_missed_rate") and self.cleaned_data.get("goal") != "accurate":
            self.add_error("max_missed_rate", _("This limit applies only to the goal of fewest bad breaks."))
