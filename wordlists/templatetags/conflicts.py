"""The filter that counts a list's conflicts with other lists."""

from django import template

from wordlists.review.items.queries import count_list_conflicts

register = template.Library()
register.filter(count_list_conflicts)
