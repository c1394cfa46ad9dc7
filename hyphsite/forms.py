"""Code that all forms share: rendering, detection of concurrent edits, and error reporting."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

from django.db.models import Model
from django.forms import BaseForm, BoundField, CharField, Form, HiddenInput, ModelForm
from django.forms.renderers import DjangoTemplates
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from hyphsite.errors import InputError


class FieldWithoutColon(BoundField):
    """A bound field whose label has no suffix."""

    def label_tag(self, *args: Any, **options: Any) -> SafeString:
        self.field.label_suffix = ""
        return super().label_tag(*args, **options)


class FormRenderer(DjangoTemplates):
    """Renders every field as a `FieldWithoutColon`."""

    bound_field_class = FieldWithoutColon


class ConcurrentEditForm(ModelForm):  # type: ignore[type-arg]
    """Edits a stored row, which another user may have changed since the form was opened.

    Each field submits the value that it showed. A field that the user did not edit takes the stored value, so
    `changed_data` has only the user's own changes. A field that both users changed is an error on the first
    submission.
    """

    def __init__(self, data: QueryDict | None, instance: Model, **options: Any) -> None:
        values: dict[str, Any] = data.dict() if data else {}
        super().__init__(values or None, instance=instance, **options)
        for field in self:
            field.field.show_hidden_initial = True
            values.setdefault(field.html_initial_name, field.initial)
        edited_names = self.changed_data
        del self.changed_data  # Django caches it, and it is about to change.
        self.conflicting_fields = []
        for field in self:
            shown_value, values[field.html_initial_name] = values[field.html_initial_name], field.initial
            if field.name not in edited_names:
                values[field.html_name] = field.initial
            elif all(field.field.has_changed(field.initial, value) for value in (shown_value, field.data)):
                self.conflicting_fields.append(field)

    def clean(self) -> dict[str, Any] | None:
        for field in self.conflicting_fields:
            stored_value = dict(getattr(field.field, "choices", ())).get(field.initial, field.initial)
            self.add_error(field.name, _format_conflict_message(stored_value))
        return super().clean()


class ReplaceSettingsForm(Form):
    """Replaces stored settings as a whole. The first submission fails if another user has changed them."""

    seen = CharField(widget=HiddenInput, required=False)

    def __init__(self, data: QueryDict | None, stored: object, description: str, **options: Any) -> None:
        """`stored` has the current settings as plain data, and `description` describes them to the user."""
        stamp = sha256(repr(stored).encode()).hexdigest()[:16]
        self.is_stale, self.description = bool(data and data.get("seen", stamp) != stamp), description
        super().__init__(data.dict() | {"seen": stamp} if data else None, **options)
        self.fields["seen"].initial = stamp

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_stale and self.has_changed():  # A double click only repeats what is stored.
            self.add_error(None, _format_conflict_message(self.description))


def _format_conflict_message(value: object) -> str:
    message = _("Not saved: someone has changed this to “%(value)s”. Save again to replace that.")
    return message % {"value": value}


def render_confirmation(
    request: HttpRequest, heading: str, effect: str, button: str, back_url: str
) -> HttpResponse:
    """Render a page that submits the same request again, with `confirmed`."""
    context = {"heading": heading, "effect": effect, "button": button, "back": back_url}
    return render(request, "confirm.html", context | {"action": request.POST.get("action", "")})


@contextmanager
def catch_input_errors(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Catch an InputError from the body, and add it to the errors of `field`, or of `form` as a whole."""
    try:
        yield
    except InputError as error:
        form.add_error(field, str(error))


def require_valid(form: BaseForm) -> None:
    """Raise InputError with the errors of `form`, if it has any.

    Use it for a form that is not rendered, as in a job.
    """
    if not form.is_valid():
        field_errors = [f"{field.label}: {error}" for field in form for error in field.errors]
        raise InputError(" ".join([*field_errors, *map(str, form.non_field_errors())]))
