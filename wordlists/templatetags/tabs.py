"""The tag for a project's navigation tabs."""

from django import template
from django.urls import reverse
from django.utils.encoding import iri_to_uri
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag(takes_context=True)
def tab(
    context: template.Context, label: str, url_name: str, *slugs: str, exact: bool = False, also: str = ""
) -> SafeString:
    """Render a link to the route `url_name` within the project.

    It is marked as current on its own page, on the space-separated routes in `also` and, unless `exact`, on
    the pages below it.
    """
    request = context["request"]
    url, current_path = reverse(url_name, args=[request.project.slug, *slugs]), iri_to_uri(request.path)
    if (
        url == current_path
        or (current_path.startswith(url) and not exact)
        or request.resolver_match.url_name in also.split()
    ):
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)
