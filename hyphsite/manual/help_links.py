"""The section of the manual that explains each page of the site."""

from django.urls import reverse

# A page's slug and an optional anchor: the space-separated names of the routes that link to it.
ROUTES_BY_SECTION = {
    "guides/checking#in-a-project": "documents",
    "guides/checking#what-is-listed": "document_check",
    "guides/deployment#accounts-and-roles": "members change_member people change_person",
    "guides/deployment#api-tokens": "account",
    "guides/deployment#one-time-links": "first_maintainer join member_reset reset_password",
    "guides/deployment#project-settings-and-urls": "new_project settings",
    "guides/deployment#signing-in": "sign_in change_password",
    "guides/editing#adding-words": "add_words",
    "guides/editing#checking-a-lists-health": "health",
    "guides/editing#comparing-two-lists": "compare_lists",
    "guides/editing#editing-single-words": "word edit_row",
    "guides/editing#fixing-many-words-with-a-rule": "rules apply_rule remove_rule",
    "guides/editing#history-and-undo": "activity change",
    "guides/editing#preparing-a-list": "prepare preparation new_preparation",
    "guides/editing#searching": "list",
    "guides/editing#undoing": "undo undo_period",
    "guides/importing#a-kit-for-patgen": "kit make_kit",
    "guides/importing#credits": "credit",
    "guides/importing#exporting": "export",
    "guides/importing#importing": "lists import",
    "guides/importing#import-options": "import_preview",
    "guides/importing#writing-back": "write_back written_back",
    "guides/patching#patching-in-a-project": "kept_file keep_set",
    "guides/patching#training-new-patterns-instead": "learn_anew",
    "guides/projects#the-list-of-projects": "projects",
    "guides/projects#the-overview": "project",
    "guides/releasing#handling-reports": "reports",
    "guides/releasing#making-a-release": "releases",
    "guides/releasing#release-options": "new_release",
    "guides/releasing#sending-a-report": "report_word",
    "guides/releasing#the-draft": "release_draft",
    "guides/releasing#using-the-patterns-in-a-program": "release public_releases public_release",
    "guides/reviewing#choosing-a-queue": "queues",
    "guides/reviewing#keyboard-shortcuts": "queue discussion_desk",
    "guides/reviewing#proofreading": "proofreading",
    "guides/reviewing#two-decisions-on-each-word": "waiting",
    "guides/reviewing#working-in-a-spreadsheet": "queue_words queue_upload queue_send sheet_result",
    "guides/reviewing#working-with-others": "thread discussion",
    "guides/training#comparing-two-sets": "compare",
    "guides/training#cross-validating-profiles": "scores score_table",
    "guides/training#evaluating-patterns": "lab pattern_set",
    "guides/training#finding-out-why-a-word-breaks": "playground why pattern pattmp",
    "guides/training#pinned-lists": "pin",
    "guides/training#profiles": "new_profile profile",
    "guides/training#recipes": "recipe",
    "guides/training#starting-with-no-hyphenated-list": "start",
    "guides/training#tuning": "tune tuning",
    "guides/training#using-existing-patterns": "import_patterns",
    "guides/training#what-a-round-does": "round retrain",
    "guides/training#words-in-several-lists": "list_settings",
    "guides/troubleshooting#jobs": "job",
    "reference/api": "api:openapi-view",
    "reference/documents#soft-hyphens": "soft_hyphens",
    "tutorials/new-language#2-check-the-letters": "letters",
}
SECTIONS_BY_ROUTE = {
    route: section for section, routes in ROUTES_BY_SECTION.items() for route in routes.split()
}


def get_help_url(route: str) -> str:
    """Return the URL of the section for the route named `route`, or that of the manual's first page."""
    if route not in SECTIONS_BY_ROUTE:
        return reverse("manual")
    slug, _separator, anchor = SECTIONS_BY_ROUTE[route].partition("#")
    return reverse("manual_page", args=[slug], fragment=anchor or None)
