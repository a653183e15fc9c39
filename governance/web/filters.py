"""The tags and filters that every template has."""

from datetime import date, datetime
from decimal import Decimal

from django import template
from django.template.loader_tags import BLOCK_CONTEXT_KEY
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.timesince import timesince, timeuntil

from governance.money import Money
from governance.web.respelling import respell

register = template.Library()


@register.simple_tag(takes_context=True)
def repeat_block(context: template.Context, name: str) -> str:
    """A block may be defined only once, but a page's title is shown twice."""
    return context.render_context[BLOCK_CONTEXT_KEY].get_block(name).render(context)


@register.filter(is_safe=True)
def local(value: object) -> str | date:
    """An amount, or a sentence of ours that has figures in it, as the reader would write it."""
    return value if isinstance(value, date) else respell(str(value))  # Django does dates itself.


@register.filter
def money(minor: int | None, currency: str) -> str:
    return "" if minor is None else respell(str(Money(minor, currency)))


@register.filter
def decimal(text: str) -> Decimal:
    return Decimal(text)


@register.filter
def clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


@register.filter
def deadline(due_at: datetime) -> str:
    late = due_at < timezone.now()
    words = f"{timesince(due_at, depth=1)} overdue" if late else f"in {timeuntil(due_at, depth=1)}"
    return format_html(
        '<time datetime="{}" title="{}" class="{}">{}</time>',
        due_at.isoformat(),
        date_format(timezone.localtime(due_at), "DATETIME_FORMAT"),
        "late" if late else "",
        words,
    )
