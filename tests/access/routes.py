"""The minimum rank for each route. A route that is missing here fails the test."""

NOBODY = None  # the method is not allowed
ANYONE, SIGNED_IN, VIEWER, LINGUIST, MAINTAINER, OWNER = range(6)
READ_ONLY = "idle"  # a POST is rejected, or is handled as a GET and writes nothing

# (minimum rank for GET, minimum rank for POST): route names
PROJECT_ROUTES = {
    (VIEWER, READ_ONLY): """
        project round lists list count_words job activity change rules rule_count kit download_kit
        queue discussion discussion_desk sheet_result
        queue_words queue_download lab pattern_set download_patterns analysis_rows
        download_patch download_profile explain why releases release download_release download_comparison
        """,
    (VIEWER, VIEWER): "export playground soft_hyphens compare pattern pattmp",
    (NOBODY, VIEWER): "rule_page preview_edit",
    (VIEWER, LINGUIST): "word health compare_lists queues thread letters reports document_check",
    (LINGUIST, LINGUIST): "edit_row undo_period waiting write_back",
    (LINGUIST, READ_ONLY): "written_back proofreading",
    (NOBODY, LINGUIST): """
        add_words undo job_cancel make_kit send_differences queue_broken send_blind_sample dispute
        queue_send queue_upload desk_act desk_deal desk_group desk_same_correction learn
        desk_evidence proofreading_words
        """,
    (VIEWER, MAINTAINER): "kept_file recipe scores score_table tune tuning release_draft documents",
    (MAINTAINER, READ_ONLY): "refused_lines prepare",
    (MAINTAINER, MAINTAINER): """
        settings members credit list_settings import import_preview start pin preparation new_preparation
        import_patterns learn_anew new_profile profile new_release
        """,
    (NOBODY, MAINTAINER): """
        delete_project restore_project delete_list restore_list change_member withdraw_invitation
        retrain keep_set apply_rule remove_rule delete_profile
        """,
    (ANYONE, ANYONE): "join member_reset",  # with the link's secret
}
API_ROUTES = {
    (SIGNED_IN, NOBODY): "list_projects",
    (VIEWER, NOBODY): """
        list_lists read_list search_words read_word export_words count_queues read_queue read_round
        next_words read_job list_pattern_sets export_patterns export_patch
        """,
    (NOBODY, VIEWER): "hyphenate hyphenate_document",
    (NOBODY, LINGUIST): "decide cancel_job export_into",
    (NOBODY, MAINTAINER): "import_words retrain import_pattern_file edit_patterns",
    (SIGNED_IN, READ_ONLY): "api api-root openapi-view openapi-json",
    (NOBODY, NOBODY): "api_nowhere",
}
SITE_ROUTES = {
    (ANYONE, READ_ONLY): """
        health public_releases public_release public_download manual manual_page manual_search manual_image
        startup_progress
        """,
    (ANYONE, ANYONE): "sign_in reset_password report_word",
    (NOBODY, ANYONE): "set_language",
    (NOBODY, NOBODY): "first_maintainer",  # the site has one
    (SIGNED_IN, READ_ONLY): "projects",
    (SIGNED_IN, SIGNED_IN): "account change_password",
    (NOBODY, SIGNED_IN): "sign_out revoke_token",
    (OWNER, READ_ONLY): "people",
    (OWNER, OWNER): "new_project",
    (NOBODY, OWNER): "change_person",
}
ROUTES_BY_PREFIX = {"p/": PROJECT_ROUTES, "api/": API_ROUTES, "": SITE_ROUTES}

# {URL parameter: {route: resource name}}, where the resource name differs from the parameter's.
PARAMETER_ALIASES = {
    "slug": {"restore_list": "deleted_list", "compare_lists": "other_list", "send_differences": "other_list"},
    "number": {"kit": "kit", "download_kit": "kit", "preparation": "preparation", "written_back": "written"},
    "analysis_id": {
        "score_table": "scores",
        "tuning": "tuning",
        "release_draft": "draft",
        "document_check": "check",
    },
    "set_id": dict.fromkeys(["export_patch", "download_patch", "keep_set"], "imported_set"),
    "format": {"download_profile": "profile_format"},
    "secret": {name: name for name in ("join", "member_reset", "reset_password", "first_maintainer")},
}
# Query parameters that a route requires or that identify a resource: {parameter: resource name}
RULE_QUERY = {"list": "word_list", "search": "word", "replacement": "word"}
QUERIES = {
    "word": {"w": "word"},
    "edit_row": {"w": "word"},
    "thread": {"w": "word"},
    "list": {"source": "source_id"},
    "export_words": {"source": "source_id", "change": "change_id"},
    "queue_words": {"source": "source_id"},
    "pattern": {"p": "pattern"},
    **{
        route: {"a": "imported_set", "b": "set_id"}
        for route in ("compare", "send_blind_sample", "download_comparison")
    },
    "explain": {"w": "word", "set": "set_id"},
    "why": {"w": "word", "set": "set_id"},
    "download_profile": {"name": "profile_name"},
    "new_release": {"draft": "draft"},
    **dict.fromkeys(["rules", "rule_page", "rule_count", "apply_rule"], RULE_QUERY),
}
