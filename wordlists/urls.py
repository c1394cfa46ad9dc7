"""The URLs of all pages about projects and word lists."""

from django.urls import URLPattern, URLResolver, include, path

from wordlists.browse import views as browse
from wordlists.exporting import views as exporting
from wordlists.history import views as history
from wordlists.importing import views as importing
from wordlists.prepare import views as prepare
from wordlists.projects.views import lists, members, projects
from wordlists.review import thread_views
from wordlists.review import views as review
from wordlists.review.desk import views as desk
from wordlists.review.reports import views as reports
from wordlists.rules import views as rules

list_patterns = [
    path("", browse.list_detail, name="list"),
    path("count/", browse.count_words, name="count_words"),
    path("word/", browse.word_detail, name="word"),
    path("edit/", browse.edit_row, name="edit_row"),
    path("add/", browse.add_to_list, name="add_words"),
    path("export/into/", exporting.write_back, name="write_back"),
    path("export/into/<int:number>/", exporting.written_back, name="written_back"),
    path("settings/", lists.settings, name="list_settings"),
    path("delete/", lists.remove, name="delete_list"),
    path("prepare/", prepare.index, name="prepare"),
    path("prepare/<int:number>/", prepare.preparation_detail, name="preparation"),
    path("prepare/<slug:name>/", prepare.new_preparation, name="new_preparation"),
    path("prepare/compare/<str:slug>/", prepare.comparison_page, name="compare_lists"),
    path("prepare/compare/<str:slug>/send/", prepare.send_to_review, name="send_differences"),
    path("health/", prepare.health_page, name="health"),
]

review_patterns = [
    path("", review.queue_list, name="queues"),
    path("send/", review.send_words, name="queue_send"),
    path("act/", desk.desk_action, name="desk_act"),
    path("evidence/", desk.card_evidence, name="desk_evidence"),
    path("same-correction/", desk.same_correction, name="desk_same_correction"),
    path("word/", thread_views.thread_detail, name="thread"),
    path("waiting/", thread_views.pending_votes, name="waiting"),
    path("reports/", reports.report_list, name="reports"),
    path("sheets/<int:submission_id>/", review.sheet_result, name="sheet_result"),
    path("discussion/", thread_views.thread_list, name="discussion"),
    path("discussion/desk/", review.desk, {"queue": "discussion"}, name="discussion_desk"),
    path("<slug:queue>/", review.desk, name="queue"),
    path("<slug:queue>/deal/", desk.assign_items, name="desk_deal"),
    path("<slug:queue>/group/", desk.group_table, name="desk_group"),
    path("<slug:queue>/words/", review.queue_words, name="queue_words"),
    path("<slug:queue>/words.<slug:extension>", review.download, name="queue_download"),
    path("<slug:queue>/upload/", review.upload, name="queue_upload"),
]

project_patterns: list[URLPattern | URLResolver] = [
    path("settings/", projects.settings, name="settings"),
    path("settings/delete/", projects.remove, name="delete_project"),
    path("settings/restore/", projects.restore, name="restore_project"),
    path("jobs/<int:job_id>/", projects.job_detail, name="job"),
    path("jobs/<int:job_id>/cancel/", projects.job_cancel, name="job_cancel"),
    path("sources/<int:source_id>/", lists.credit, name="credit"),
    path("lists/", lists.index, name="lists"),
    path("lists/<str:slug>/restore/", lists.restore, name="restore_list"),
    path("lists/<str:word_list>/", include(list_patterns)),
    path("review/", include(review_patterns)),
    path("import/", importing.upload, name="import"),
    path("import/<int:import_id>/", importing.preview, name="import_preview"),
    path("import/<int:import_id>/refused/", importing.rejected_lines, name="refused_lines"),
    path("rules/", rules.rule_list, name="rules"),
    path("rules/page/", rules.preview_page, name="rule_page"),
    path("rules/count/", rules.count_changes, name="rule_count"),
    path("rules/apply/", rules.apply, name="apply_rule"),
    path("rules/<int:rule_id>/remove/", rules.remove, name="remove_rule"),
    path("activity/", history.activity, name="activity"),
    path("activity/undo/", history.undo_period, name="undo_period"),
    path("activity/<int:change_id>/", history.change_detail, name="change"),
    path("activity/<int:change_id>/undo/", history.undo_change_set, name="undo"),
    path("members/", members.members, name="members"),
    path("members/<int:member_id>/", members.change_member, name="change_member"),
    path("invitations/<int:link_id>/withdraw/", members.withdraw, name="withdraw_invitation"),
    path("join/<slug:secret>/", members.join, name="join"),
    path("reset/<slug:secret>/", members.member_reset, name="member_reset"),
]

urlpatterns = [
    path("new/", projects.new, name="new_project"),
    path("p/<str:project>/", include(project_patterns)),
]
