"""The members' table of reports, where those that need no decision are dismissed."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from wordlists.models import Project, ReportState, Role
from wordlists.projects.web import ProjectRequest, parse_int_or_404, require_role
from wordlists.review.reports.intake import dismiss_reports, find_pending_reports, restore_reports

REPORTS_PER_PAGE = 100


@require_role(Role.VIEWER, post_role=Role.LINGUIST)
@require_http_methods(["GET", "HEAD", "POST"])
def report_list(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the pending or the dismissed reports. A POST dismisses or restores the selected ones."""
    shows_dismissed = "dismissed" in request.GET
    if request.method == "POST":
        # The button for a whole page lists its ids, so it does not affect reports that have arrived since.
        selected_ids = request.POST.get("all", "").split() or request.POST.getlist("report")
        report_ids = [parse_int_or_404(number) for number in selected_ids[:REPORTS_PER_PAGE]]
        if not report_ids:
            messages.warning(request, _("Tick some reports first."))
        elif shows_dismissed:
            restore_reports(project, report_ids)
            messages.success(request, _("Those reports wait in the queue again."))
        else:
            dismiss_reports(project, report_ids)
            messages.success(request, _("Those reports are dismissed. No list was changed."))
        return redirect(request.get_full_path())
    reports = (
        project.reports.filter(state=ReportState.DISMISSED)
        if shows_dismissed
        else find_pending_reports(project)
    )
    page = Paginator(reports.order_by("-pk"), REPORTS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "shows_dismissed": shows_dismissed}
    return render(request, "reports/reports.html", context)
