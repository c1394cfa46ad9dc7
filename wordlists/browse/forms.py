"""The search form, which exports and the API use too."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from hyphsite.forms import catch_input_errors
from wordlists.browse.query import Query, QueryMatcher
from wordlists.core.entries import Status
from wordlists.history.changes import find_authors
from wordlists.models import STATUS_LABELS, Source, WordList

MODE_LABELS = {
    "prefix": _("Starts with"),
    "ending": _("Ends with"),
    "substring": _("Contains"),
    "regex": _("Expression"),
}
BREAK_KIND_LABELS = {
    "prefix": _("after a prefix"),
    "suffix": _("before a suffix"),
    "joint": _("at a compound’s joint"),
    "ranked": _("of a higher rank"),
    "discouraged": _("discouraged"),
    "change": _("changing the spelling"),
}
ORDER_LABELS = {"": _("to suit the search"), "alphabetical": _("alphabetical"), "ending": _("by ending")}


class SearchForm(forms.Form):
    """A search of one list. Every field is optional in the URL."""

    q = forms.CharField(label=_("Search for"), required=False, max_length=500, widget=forms.SearchInput)
    mode = forms.ChoiceField(label=_("Kind of search"), required=False, choices=MODE_LABELS.items())
    hyphenated = forms.BooleanField(label=_("with breaks"), required=False)
    ignore_accents = forms.BooleanField(label=_("ignore accents"), required=False)
    conflicts = forms.BooleanField(label=_("in conflict"), required=False)
    status = forms.ChoiceField(
        label=_("Status"),
        required=False,
        choices=[("", _("any")), *((status.name.lower(), label) for status, label in STATUS_LABELS.items())],
    )
    kind = forms.ChoiceField(
        label=_("With a break"), required=False, choices={"": _("any"), **BREAK_KIND_LABELS}
    )
    source = forms.ModelChoiceField(
        Source.objects.none(), label=_("Source"), required=False, empty_label=_("any")
    )
    reviewer = forms.ModelChoiceField(
        User.objects.none(), label=_("Decided by"), required=False, empty_label=_("anyone")
    )

    def __init__(self, word_list: WordList, data: Mapping[str, Any] | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.project = project = word_list.project
        # People who have left the project still have their decisions in it.
        is_contributor = Q(pk__in=project.memberships.values("user")) | Q(
            pk__in=find_authors(project.changes.all())
        )
        fields: dict[str, Any] = self.fields
        fields["source"].queryset = project.sources.order_by("name", "pk")
        fields["reviewer"].queryset = User.objects.filter(is_contributor).order_by("username")

    def clean(self) -> None:
        if not self.errors:
            with catch_input_errors(self, "q"):
                QueryMatcher(self.query, self.project.language)

    @property
    def query(self) -> Query:
        """The search as a `Query`. The form must be valid."""
        data = self.cleaned_data
        return Query(
            text=data["q"],
            mode=data["mode"] or "prefix",
            hyphenated=data["hyphenated"],
            kind=data["kind"],
            ignore_accents=data["ignore_accents"],
            statuses=(Status[data["status"].upper()],) if data["status"] else (),
            conflicts=data["conflicts"],
            source=data["source"].pk if data["source"] else 0,
            reviewer=data["reviewer"].pk if data["reviewer"] else 0,
        )


class ListingForm(SearchForm):
    """A search, and the order in which its words are shown."""

    order = forms.ChoiceField(label=_("Order"), required=False, choices=ORDER_LABELS.items())

    @property
    def by_ending(self) -> bool:
        order: str = self.cleaned_data["order"]
        return order == "ending" if order else self.query.prefers_ending_order
