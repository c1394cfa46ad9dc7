"""The forms of the import pages."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from hyphsite.forms import catch_input_errors
from wordlists.formats.options import OptionSpec
from wordlists.importing.settings import iter_import_options
from wordlists.models import Project
from wordlists.projects.lists import USE_DESCRIPTIONS, build_list

AUTO_DETECT_CHOICE = ("", _("Tell from the file"))
DICTIONARY_FIELDS = ("forms", "attested_in", "without_affixes")


def build_option_field(option: OptionSpec, default: Any) -> forms.Field:
    """Return an optional form field for `option`. Its type follows from the choices and from `default`."""
    field_kwargs: dict[str, Any] = {
        "label": option.label,
        "help_text": option.help,
        "initial": default,
        "required": False,
    }
    if option.choices:
        return forms.ChoiceField(
            choices=[*([] if default else [AUTO_DETECT_CHOICE]), *option.choices.items()], **field_kwargs
        )
    if default is None:
        choices = [AUTO_DETECT_CHOICE, ("true", _("Yes")), ("false", _("No"))]
        return forms.NullBooleanField(widget=forms.Select(choices=choices), **field_kwargs)
    if isinstance(default, bool):
        return forms.BooleanField(**field_kwargs)
    if isinstance(default, int):
        return forms.IntegerField(min_value=1, max_value=option.limit, **field_kwargs)
    return forms.CharField(max_length=option.limit, **field_kwargs)


class AffixesForm(forms.Form):
    """The upload of a Hunspell dictionary's .aff file on the preview page."""

    use_required_attribute = False  # the page has other buttons that need no file

    affixes = forms.FileField(label=_("The dictionary's .aff file"))


class WordsForm(forms.Form):
    """The words to import: either a file or pasted text."""

    file = forms.FileField(
        label=_("File"),
        required=False,
        help_text=_(
            "Hyphenated or bare words, a frequency list, a spreadsheet, a dictionary, or a document such as "
            ".docx, .odt, .epub or HTML. It may be compressed."
        ),
    )
    affixes = forms.FileField(
        label=_("Its .aff file"), required=False, help_text=_("Only for a Hunspell dictionary (.dic).")
    )
    pasted = forms.CharField(label=_("Or paste words"), required=False, widget=forms.Textarea({"rows": 3}))

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["file"]) == bool(self.cleaned_data["pasted"]):
            raise forms.ValidationError(_("Choose a file or paste words: one of the two."))

    def read_upload(self) -> tuple[str, bytes]:
        """Return the file's name and bytes. Pasted text has an empty name."""
        if file := self.cleaned_data["file"]:
            return file.name, file.read()
        # The byte order mark selects UTF-8, overriding the option `encoding`.
        return "", self.cleaned_data["pasted"].encode("utf-8-sig")


class ImportForm(forms.Form):
    """The target list, the source's details and the read options of an import."""

    into = forms.ChoiceField(label=_("Into"), required=False)
    name = forms.CharField(
        label=_("Name of the new list"),
        max_length=100,
        required=False,
        help_text=_("Leave it empty to use the file's name."),
    )

    def __init__(self, project: Project, file_name: str = "", **options: Any) -> None:
        super().__init__(**options)
        self.project, self.file_name = project, file_name
        self.fields |= {
            name: build_option_field(option, default) for name, option, default in iter_import_options()
        }
        self.fields["use"].choices = USE_DESCRIPTIONS  # type: ignore[attr-defined]
        list_choices = [("", _("A new list")), *project.lists.values_list("slug", "name")]
        self.fields["into"].choices = list_choices  # type: ignore[attr-defined]
        self.fields["attested_in"].widget = forms.Select(choices=[("", _("No list")), *list_choices[1:]])

    def clean(self) -> None:
        if not self.errors and not self.cleaned_data["into"]:
            with catch_input_errors(self, "name"):
                build_list(self.project, self.get_list_name())

    def get_fieldsets(self) -> dict[str, list[forms.BoundField]]:
        """Return the bound fields of each section of the form."""
        fields = [field for field in self if field.name not in DICTIONARY_FIELDS]
        names = [field.name for field in fields]
        trust_start, read_options_start = names.index("predicted"), names.index("format")
        return {
            "main": fields[:trust_start],
            "trust": fields[trust_start:read_options_start],
            "read_options": fields[read_options_start:],
            "dictionary": [self[name] for name in DICTIONARY_FIELDS],
        }

    def get_raw_values(self) -> dict[str, str]:
        """Return the submitted values.

        Every checkbox is normalised to "on" or "", so that equivalent submissions compare equal.
        """
        values = {name: self.data[name] for name in self.fields if name in self.data}
        checkbox_names = [
            name for name in values if isinstance(self.fields[name].widget, forms.CheckboxInput)
        ]
        return values | {name: "on" if self[name].value() else "" for name in checkbox_names}

    def get_list_name(self) -> str:
        """Return the selected list's slug, or the new list's name, which defaults to the file's stem."""
        explicit_name = self.cleaned_data["into"] or self.cleaned_data["name"]
        return str(explicit_name or self.file_name.lstrip(".").partition(".")[0][:100] or _("pasted words"))

    def get_option_values(self) -> dict[str, Any]:
        """Return the non-empty options, as `run_import` takes them."""
        values = {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}
        return values | {"use": ""} if self.cleaned_data["into"] else values
