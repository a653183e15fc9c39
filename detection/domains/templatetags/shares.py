from django import template
from django.template.defaultfilters import floatformat

register = template.Library()


@register.filter
def percent(share: float) -> str:
    return floatformat(round(100 * share, 1)) + "%"
