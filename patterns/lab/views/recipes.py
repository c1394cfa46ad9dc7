"""Views for choosing how Retrain trains: profiles, cross-validation and tuning."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from hyphsite.forms import catch_input_errors
from patterns.engine.recipe import PROFILES, build_profile, parse_recipe
from patterns.formats.profiles import format_in_profile, format_par_profile
from patterns.lab import advice, tasks
from patterns.lab.forms import (
    LEVEL_PARAMETERS,
    CrossValidationForm,
    LimitsForm,
    ProfileFileForm,
    ProfileForm,
    RecipeForm,
    TuneForm,
)
from patterns.lab.plot import build_plot
from patterns.models import CustomProfile, Setup
from patterns.training import recipes
from wordlists.models import Analysis, AnalysisTopic, Project, Role
from wordlists.projects.names import slugify
from wordlists.projects.web import (
    ProjectRequest,
    build_download_response,
    find_active_job,
    flash_input_errors,
    parse_int_or_404,
    require_role,
    start_job,
)

WRITER_BY_FORMAT = {"in": format_in_profile, "par": format_par_profile}


def _describe_saved_recipe(setup: Setup) -> str:
    """Return the message that says when the recipe of `setup` takes effect."""
    if setup.base_file:
        message = _("“%(name)s” is saved for learning from scratch. Until then, Retrain patches “%(file)s”.")
        return message % {"name": setup.name, "file": setup.base_file}
    return _("The next round uses “%(name)s”.") % {"name": setup.name}


@require_role(Role.VIEWER, post_role=Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def recipe_page(request: ProjectRequest, project: Project) -> HttpResponse:
    """Show the profiles, and choose the recipe for the next round."""
    form = RecipeForm(project, request.POST or None)
    if "name" in request.GET and not form.is_bound:
        form.initial["name"] = request.GET["name"]
    if "base" in request.GET and not form.is_bound:
        form.initial.update({"name": "init1", "base": request.GET["base"]})
    if form.is_valid():
        name = form.cleaned_data["name"]
        with catch_input_errors(form):
            setup = recipes.set_active_recipe(project, name, form.recipes[name], form.cleaned_data["base"])
            messages.success(request, _describe_saved_recipe(setup))
            return redirect("recipe", project.slug)
    setup = recipes.load_setup(project)
    custom_id_by_name = dict(project.profiles.values_list("name", "pk"))
    profiles = [
        (name, profile, custom_id_by_name.get(name))
        for name, profile in recipes.load_profiles(project).items()
    ]
    context = {"form": form, "setup": setup, "recipe": recipes.resolve_recipe(setup), "profiles": profiles}
    return render(request, "lab/recipe.html", context)


@require_role(Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def edit_profile(request: ProjectRequest, project: Project, profile_id: int | None = None) -> HttpResponse:
    """Create a custom profile, or edit the profile `profile_id`. An uploaded file only fills in the form."""
    custom_profile = (
        get_object_or_404(project.profiles, pk=profile_id) if profile_id else CustomProfile(project=project)
    )
    template_profile = recipes.load_profiles(project).get(request.GET.get("like", ""), PROFILES["correctopt"])
    is_upload = "upload" in request.POST
    form_data = request.POST if request.method == "POST" and not is_upload else None
    form = ProfileForm(
        form_data,
        custom_profile,
        custom_profile.name,
        build_profile(custom_profile.levels) if custom_profile.pk else template_profile,
    )
    upload_form = ProfileFileForm(request.POST, request.FILES) if is_upload else ProfileFileForm()
    with catch_input_errors(upload_form if is_upload else form):
        if upload_form.is_valid():
            name, uploaded_profile = upload_form.read_profile()
            form = ProfileForm(None, custom_profile, custom_profile.name or name, uploaded_profile)
            messages.info(request, _("The file's levels are in the form. Check them, then save."))
        elif form.is_valid():
            recipes.save_profile(custom_profile, form.cleaned_data["name"], form.get_levels())
            messages.success(request, _("Saved “%(name)s”.") % {"name": custom_profile.name})
            return redirect("recipe", project.slug)

    headers = [label for label, _max_value in LEVEL_PARAMETERS.values()]
    context = {"form": form, "upload_form": upload_form, "profile_id": profile_id, "headers": headers}
    return render(request, "lab/profile.html", context)


@require_role(Role.MAINTAINER)
@require_POST
def delete_profile(request: ProjectRequest, project: Project, profile_id: int) -> HttpResponse:
    """Delete the custom profile `profile_id`."""
    with flash_input_errors(request):
        recipes.delete_profile(get_object_or_404(project.profiles, pk=profile_id))
    return redirect("recipe", project.slug)


@require_role(Role.VIEWER)
@require_safe
def download_profile(request: ProjectRequest, project: Project, format: str) -> HttpResponse:
    """Send the profile that the query parameter `name` selects, as a file in `format`."""
    name = request.GET.get("name", "")
    profile = recipes.load_profiles(project).get(name)
    if not profile or format not in WRITER_BY_FORMAT:
        raise Http404
    stem = slugify(name) or "profile"
    return build_download_response(f"{stem}.{format}", WRITER_BY_FORMAT[format](profile).encode())


@require_role(Role.VIEWER, post_role=Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def cross_validation_page(
    request: ProjectRequest, project: Project, analysis_id: int | None = None
) -> HttpResponse:
    """Show the score table `analysis_id`, by default the latest. A POST starts a cross-validation."""
    form = CrossValidationForm(project, request.POST or None)
    if form.is_valid():
        cleaned_data = form.cleaned_data
        selected_recipes = [
            {"name": name, "recipe": form.recipes[name].as_dict()} for name in cleaned_data.pop("names")
        ]
        params = {"project_id": project.pk, "recipes": selected_recipes, **cleaned_data}
        return start_job(request, tasks.cross_validate, params, _("Cross-validating"))
    tables = project.analyses.filter(topic=AnalysisTopic.SCORES)
    analysis = get_object_or_404(tables, pk=analysis_id) if analysis_id else tables.first()
    scored_recipes = analysis.result.get("recipes", {}) if analysis else {}
    if analysis:
        names = [cell["name"] for row in analysis.result["rows"] for cell in row["cells"]]
        form.initial.update(
            {"names": names, "left": analysis.result["left"], "right": analysis.result["right"]}
        )
    context = {
        "form": form,
        "analysis": analysis,
        "tables": tables,
        "edited_names": [
            name
            for name, stored_recipe in scored_recipes.items()
            if parse_recipe(stored_recipe) != form.recipes.get(name)
        ],
        "job": find_active_job(project, tasks.cross_validate),
    }
    return render(request, "lab/cross_validation.html", context)


@require_role(Role.VIEWER, post_role=Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def tuning_index(request: ProjectRequest, project: Project) -> HttpResponse:
    """List the previous tunings. A POST starts a new one."""
    form = TuneForm(request.POST or None)
    if form.is_valid():
        return start_job(
            request, tasks.tune_recipe, {"project_id": project.pk, **form.cleaned_data}, _("Tuning")
        )
    setup, previous_tunings = recipes.load_setup(project), []
    for analysis in project.analyses.filter(topic=AnalysisTopic.TUNING):
        advised_index = advice.find_advised_index(analysis.result, _find_active_index(analysis, setup))
        previous_tunings.append((analysis, analysis.result["trials"][advised_index]))
    context = {
        "form": form,
        "previous_tunings": previous_tunings,
        "job": find_active_job(project, tasks.tune_recipe),
    }
    return render(request, "lab/tuning_index.html", context)


@require_role(Role.VIEWER, post_role=Role.MAINTAINER)
@require_http_methods(["GET", "POST"])
def tuning_detail(request: ProjectRequest, project: Project, analysis_id: int) -> HttpResponse:
    """Show the trials of the tuning `analysis_id`. A POST makes the selected trial the project's recipe."""
    analysis = get_object_or_404(project.analyses, pk=analysis_id, topic=AnalysisTopic.TUNING)
    result, setup = analysis.result, recipes.load_setup(project)
    trials, active_index = result["trials"], _find_active_index(analysis, setup)
    advised_index = advice.find_advised_index(result, active_index)
    limits_form = LimitsForm(request.GET if request.GET.keys() & LimitsForm.base_fields else None)
    selected_index = _select_point(request, limits_form, analysis, advised_index)
    if selected_index >= len(trials):
        raise Http404
    recipe = parse_recipe(trials[selected_index]["recipe"])
    if request.method == "POST":
        default_name = _("tuning %(analysis)d, point %(point)d") % {
            "analysis": analysis.pk,
            "point": selected_index,
        }
        setup = recipes.set_active_recipe(project, trials[selected_index]["name"] or default_name, recipe)
        messages.success(request, _describe_saved_recipe(setup))
        return redirect("recipe", project.slug)
    plot = build_plot(trials, result.get("existing", ()), active_index)
    recommended_point, selected_point = plot.points[advised_index], plot.points[selected_index]
    table_points = [
        point
        for point in plot.points
        if point.is_pareto_optimal or point.label or point in (recommended_point, selected_point)
    ]
    context = {
        "analysis": analysis,
        "plot": plot,
        "table_points": sorted(table_points, key=lambda point: point.bad),
        "recommended_point": recommended_point,
        "selected_point": selected_point,
        "reference": plot.points[result["reference"] if active_index is None else active_index],
        "misses_limit": recommended_point.missed_percentage > 100 * (result.get("max_missed_rate") or 1),
        "limits_form": limits_form,
        "recipe": recipe,
        "setup": setup,
    }
    return render(request, "lab/tuning_detail.html", context)


def _find_active_index(analysis: Analysis, setup: Setup) -> int | None:
    """Return the index of the trial that trains as `setup` does. No trial has a base."""
    return None if setup.base_id else advice.find_trial_index(analysis.result, recipes.resolve_recipe(setup))


def _select_point(request: ProjectRequest, form: LimitsForm, analysis: Analysis, default_index: int) -> int:
    """Return the index of the trial that `request` names, or of the best within the limits in `form`."""
    if "point" in request.GET:
        return parse_int_or_404(request.GET["point"])
    if form.is_valid():
        if (index := advice.find_index_within_limits(analysis.result, **form.cleaned_data)) is not None:
            return index
        form.add_error(None, _("No point is within these limits. Tune again with them to search for one."))
    return default_index
