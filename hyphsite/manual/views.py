"""The manual's pages, images and search. They need no sign-in."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django.views.static import serve

from hyphsite.manual.pages import IMAGE_DIRECTORY, load_pages
from hyphsite.manual.search import search_manual

MAX_QUERY_LENGTH = 200


@login_not_required
@require_safe
def manual_page(request: HttpRequest, page_slug: str = "") -> HttpResponse:
    """Show the page `page_slug`, by default the README."""
    pages = load_pages()
    if page_slug not in pages:
        raise Http404
    return render(request, "manual/page.html", {"pages": list(pages.values()), "page": pages[page_slug]})


@login_not_required
@require_safe
def manual_search(request: HttpRequest) -> HttpResponse:
    """List the sections that match the query parameter `q`."""
    query = request.GET.get("q", "")[:MAX_QUERY_LENGTH].strip()
    context = {"pages": list(load_pages().values()), "query": query, "results": search_manual(query)}
    return render(request, "manual/search.html", context)


@login_not_required
@require_safe
def manual_image(request: HttpRequest, filename: str) -> HttpResponseBase:
    """Send the image `filename`."""
    directory = settings.ASSETS_DIR / IMAGE_DIRECTORY
    if filename not in (file.name for file in directory.iterdir()):
        raise Http404
    return serve(request, filename, str(directory))
