"""The page that gives a document soft hyphens."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from hyphsite.errors import InputError
from hyphsite.forms import catch_input_errors
from patterns.documents.hyphenation import hyphenate_upload
from patterns.lab.forms import build_set_field
from patterns.training.base_file import get_current_set
from wordlists.formats.options import AmbiguousInputError
from wordlists.models import Project, Role
from wordlists.projects.web import ProjectRequest, build_download_response, require_role


class SoftHyphensForm(forms.Form):
    """Takes a document and the pattern set to hyphenate it with."""

    file = forms.FileField(label=_("Document"), help_text=_(".docx, .odt, .epub or HTML, or a zip of them."))
    language = forms.CharField(
        label=_("Language mark"),
        max_length=50,
        required=False,
        help_text=_("Only if the document is marked with the wrong language: that code, such as en."),
    )

    def __init__(self, project: Project, request: ProjectRequest) -> None:
        is_bound = request.method == "POST"
        super().__init__(request.POST if is_bound else None, request.FILES if is_bound else None)
        self.fields["patterns"] = build_set_field(project, _("Patterns"))
        self.fields["patterns"].initial = get_current_set(project)
        self.order_fields(["file", "patterns"])

    def hyphenate_file(self) -> tuple[str, bytes]:
        """Return the name and the bytes of the hyphenated document, or raise `InputError`."""
        values = self.cleaned_data
        file = values["file"]
        try:
            return hyphenate_upload(values["patterns"], file.read(), file.name, values["language"])
        except AmbiguousInputError as error:
            message = _("%(error)s. If the mark is wrong, enter its code below.")
            raise InputError(message % {"error": error}) from None


@require_role(Role.VIEWER)
@require_http_methods(["GET", "POST"])
def soft_hyphens_page(request: ProjectRequest, project: Project) -> HttpResponse:
    """Respond to a posted document with its hyphenated copy. Neither is stored."""
    form = SoftHyphensForm(project, request)
    if form.is_valid():
        with catch_input_errors(form, "file"):
            return build_download_response(*form.hyphenate_file())
    context = {"form": form, "has_patterns": project.pattern_sets.exists()}
    return render(request, "documents/soft_hyphens.html", context)
