"""The filter that links a page to the manual."""

from django import template

from hyphsite.manual.help_links import get_help_url

register = template.Library()
register.filter(get_help_url)
