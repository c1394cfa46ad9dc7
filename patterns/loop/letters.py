"""The page on which a linguist gives the model a language's letter classes and a related language."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import convert

from hyphsite.forms import ReplaceSettingsForm, catch_input_errors
from patterns.engine.recipe import LetterClasses
from patterns.formats.bundled import list_languages
from patterns.models import Setup
from patterns.training.pattern_sets import import_bundled_patterns, query_pattern_sets
from patterns.training.recipes import load_setup, save_language_priors
from wordlists.core.text.characters import is_combining, is_word_character
from wordlists.core.text.spelling import compute_input_key
from wordlists.models import Project, Role
from wordlists.projects.web import ProjectRequest, require_role

LETTER_FIELDS = LetterClasses.__struct_fields__
SEPARATORS_TO_SPACES = str.maketrans(",;", "  ")


class LettersForm(ReplaceSettingsForm):
    """Edits the letter classes and the related language. Empty letter fields let the model infer them."""

    vowels = forms.CharField(label=gettext_lazy("Vowels"), max_length=1000, required=False)
    syllabic = forms.CharField(
        label=gettext_lazy("Syllabic consonants"),
        max_length=1000,
        required=False,
        help_text=gettext_lazy(
            "They can stand for a vowel between two consonants, as r does in Czech pr-vní."
        ),
    )
    digraphs = forms.CharField(
        label=gettext_lazy("Digraphs"),
        max_length=1000,
        required=False,
        help_text=gettext_lazy(
            "Pairs of letters that are one sound, such as ch, with spaces between the pairs."
        ),
    )
    related = forms.ChoiceField(
        label=gettext_lazy("Related language"),
        required=False,
        help_text=gettext_lazy("Its patterns are a hint. Your decisions show how far to trust them."),
    )

    def __init__(
        self, project: Project, data: QueryDict | None, letters: LetterClasses, setup: Setup
    ) -> None:
        initial_letters = {name: " ".join(getattr(letters, name)) for name in LETTER_FIELDS}
        description = "; ".join(filter(None, [*initial_letters.values(), str(setup.related or "")]))
        stored_values = setup.letters, setup.related_id
        super().__init__(
            data, stored_values, description, initial={**initial_letters, "related": setup.related_id}
        )
        self.project = project
        for name in LETTER_FIELDS:
            # The inferred letters may change while the page is open, which must not count as an edit.
            self.fields[name].show_hidden_initial = True
            self.fields[name].widget.attrs |= {"dir": "auto", "autocapitalize": "off", "spellcheck": "false"}
        self.fields["related"].choices = [  # type: ignore[attr-defined]
            ("", _("None")),
            (
                _("Imported into this project"),
                list(query_pattern_sets(project).filter(imported=True).values_list("pk", "name")),
            ),
            (_("Existing patterns, from LibreOffice"), list(list_languages())),
        ]

    def clean(self) -> dict[str, Any]:
        """Validate the letter classes, and add `letters` to the cleaned data: None without vowels."""
        cleaned_data = self.cleaned_data
        if self.errors:
            return cleaned_data
        vowels, syllabic, digraphs = (self._parse_letters(name) for name in LETTER_FIELDS)
        if invalid_digraphs := [pair for pair in digraphs if len(pair) != 2]:
            self.add_error(
                "digraphs", _("“%(pair)s” is not two letters.") % {"pair": invalid_digraphs[0][:20]}
            )
        vowel_set, syllabic_set = set("".join(vowels)), set("".join(syllabic))
        if overlap := vowel_set & syllabic_set:
            self.add_error("syllabic", _("“%(letter)s” is among the vowels.") % {"letter": min(overlap)})
        if not vowels and (syllabic or digraphs):
            self.add_error("vowels", _("Give the vowels too, or empty all three fields for a guess."))
        letters = LetterClasses(
            "".join(sorted(vowel_set)), "".join(sorted(syllabic_set)), tuple(sorted(set(digraphs)))
        )
        return cleaned_data | {"letters": letters if vowels else None}

    def _parse_letters(self, field_name: str) -> list[str]:
        """Return the normalised tokens of the field `field_name`, adding an error for any non-letter.

        Combining marks are dropped, because the model treats a letter with marks as its base letter.
        """
        text = compute_input_key(self.cleaned_data[field_name], self.project.language).translate(
            SEPARATORS_TO_SPACES
        )
        if invalid_letters := [letter for letter in "".join(text.split()) if not is_word_character(letter)]:
            self.add_error(field_name, _("“%(letter)s” is not a letter.") % {"letter": invalid_letters[0]})
        return "".join(letter for letter in text if not is_combining(letter)).split()


@require_role(Role.VIEWER, post_role=Role.LINGUIST)
def letters_page(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show and save the letter classes. Inferred ones are saved only if the user has edited them."""
    setup = load_setup(project)
    saved_letters = convert(setup.letters, LetterClasses) if setup.letters else None
    form = LettersForm(project, request.POST or None, saved_letters or _infer_letters(project), setup)
    if form.is_valid():
        with catch_input_errors(form):
            choice, related = form.cleaned_data["related"], None
            if choice:
                related = (
                    query_pattern_sets(project).get(pk=choice)
                    if choice.isdigit()
                    else import_bundled_patterns(project, choice)[0]
                )
            is_edited = not set(LETTER_FIELDS).isdisjoint(form.changed_data)
            save_language_priors(
                project, form.cleaned_data["letters"] if is_edited else saved_letters, related
            )
            messages.success(request, _("Saved. The next words and the next round go by this."))
            return redirect("letters", project.slug)
    return render(request, "loop/letters.html", {"form": form, "is_inferred": not saved_letters})


def _infer_letters(project: Project) -> LetterClasses:
    """Call `infer_letters`, importing it late so that other pages do not load the engine."""
    from patterns.loop.stream import infer_letters

    return infer_letters(project)
