"""The URLs of the pages for rounds, patterns and releases."""

from django.urls import URLPattern, URLResolver, include, path

from patterns.documents import check_views
from patterns.documents.soft_hyphen_views import soft_hyphens_page
from patterns.lab.comparison import views as comparison
from patterns.lab.views import base_files, playground, recipes, sets
from patterns.loop import list_export
from patterns.loop import views as loop
from patterns.loop.letters import letters_page
from patterns.loop.project_list import project_list
from patterns.proofreading import views as proofreading
from patterns.releases import public
from patterns.releases import views as releases

lab_urls = [
    path("", sets.lab_index, name="lab"),
    path("import/", sets.import_patterns, name="import_patterns"),
    path("<int:set_id>/", sets.set_detail, name="pattern_set"),
    path("<int:set_id>/pattern/", sets.pattern_detail, name="pattern"),
    path("<int:set_id>/pattmp/", sets.pattmp_page, name="pattmp"),
    path("<int:set_id>/download/<str:format>/", sets.download_patterns, name="download_patterns"),
    path("<int:set_id>/patch/", base_files.download_patch, name="download_patch"),
    path("<int:set_id>/keep/", base_files.choose_base_file, name="keep_set"),
    path("kept/", base_files.base_file_page, name="kept_file"),
    path("kept/preview/", base_files.preview_edit, name="preview_edit"),
    path("kept/anew/", base_files.switch_to_training, name="learn_anew"),
    path("compare/", comparison.compare_sets, name="compare"),
    path("compare/blind/", comparison.send_blind_sample, name="send_blind_sample"),
    path("compare/download/", comparison.download_report, name="download_comparison"),
    path("studies/<int:analysis_id>/queue/", sets.queue_broken_words, name="queue_broken"),
    path("studies/<int:analysis_id>/rows/<slug:group>/", sets.analysis_rows, name="analysis_rows"),
    path("recipe/", recipes.recipe_page, name="recipe"),
    path("recipe/profiles/new/", recipes.edit_profile, name="new_profile"),
    path("recipe/profiles/<int:profile_id>/", recipes.edit_profile, name="profile"),
    path("recipe/profiles/<int:profile_id>/delete/", recipes.delete_profile, name="delete_profile"),
    path("recipe/download/<slug:format>/", recipes.download_profile, name="download_profile"),
    path("scores/", recipes.cross_validation_page, name="scores"),
    path("scores/<int:analysis_id>/", recipes.cross_validation_page, name="score_table"),
    path("tune/", recipes.tuning_index, name="tune"),
    path("tune/<int:analysis_id>/", recipes.tuning_detail, name="tuning"),
    path("explain/", playground.explanation_fragment, name="explain"),
]

project_urls: list[URLPattern | URLResolver] = [
    path("", loop.overview, name="project"),
    path("retrain/", loop.retrain, name="retrain"),
    path("rounds/<int:number>/", loop.round_page, name="round"),
    path("start/", loop.start_language, name="start"),
    path("learn/", loop.refresh_desk_stream, name="learn"),
    path("proofread/", proofreading.proofreading_page, name="proofreading"),
    path("proofread/words/", proofreading.assign_words, name="proofreading_words"),
    path("letters/", letters_page, name="letters"),
    path("lists/<str:word_list>/pin/", loop.pin_list, name="pin"),
    path("lists/<str:word_list>/export/", list_export.export_list, name="export"),
    path("patterns/", include(lab_urls)),
    path("playground/", playground.playground, name="playground"),
    path("playground/soft-hyphens/", soft_hyphens_page, name="soft_hyphens"),
    path("playground/why/", playground.explanation_page, name="why"),
    path("playground/dispute/", playground.dispute_word, name="dispute"),
    path("documents/", check_views.documents_page, name="documents"),
    path("documents/<int:analysis_id>/", check_views.findings_page, name="document_check"),
    path("releases/", releases.release_index, name="releases"),
    path("releases/new/", releases.new_release, name="new_release"),
    path("releases/drafts/<int:analysis_id>/", releases.release_draft, name="release_draft"),
    path("releases/named/<str:slug>/", releases.release_detail, name="release"),
    path("releases/named/<str:slug>/<slug:format>/", releases.download_release, name="download_release"),
    path("lists/<str:word_list>/export/kit/", releases.start_kit, name="make_kit"),
    path("kits/<int:number>/", releases.kit_detail, name="kit"),
    path("kits/<int:number>/download/", releases.download_kit, name="download_kit"),
]

public_urls = [
    path("", public.public_releases, name="public_releases"),
    path("<str:slug>/", public.public_releases, name="public_release"),
    path("<str:slug>/<slug:format>/", public.public_download, name="public_download"),
]

urlpatterns = [
    path("", project_list, name="projects"),
    path("p/<str:project>/", include(project_urls)),
    path("releases/<str:project>/", include(public_urls)),
    path("report/<str:project>/", public.report_word, name="report_word"),
]
