"""The list of requests."""

from contextlib import suppress
from datetime import date, datetime
from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.html import format_html

from governance.formats.amounts import read_figure
from governance.requests import queries
from governance.requests.kinds import kinds
from governance.requests.models import OPEN, Request, State
from governance.web.lists import DayFilter


class RequestFilter(filters.FilterSet):
    q = filters.CharFilter(label="Number or words", method="search", max_length=100)
    state = filters.ChoiceFilter(choices=[("open", "Open"), *State.choices], method="in_state")
    kind = filters.ChoiceFilter(
        "kind_key", label="Kind", choices=lambda: [(key, k.label) for key, k in kinds().items()]
    )
    first_day = DayFilter("submitted_at", "gte", label="Submitted from")
    last_day = DayFilter("submitted_at", "lt", label="To")

    def search(self, requests: QuerySet[Request], name: str, text: str) -> QuerySet[Request]:
        number = text.upper().removeprefix("R").removeprefix("-")
        if number.isdecimal() and len(number) < 10:
            return requests.filter(number=int(number))
        found = Q(title__icontains=text)
        with suppress(ValueError):  # An amount may be typed as the reader's pages show it.
            for amount in read_figure(text).readings.values():
                found |= Q(title__icontains=f" {amount:,}")
        return requests.filter(found)

    def in_state(self, requests: QuerySet[Request], name: str, state: str) -> QuerySet[Request]:
        return requests.filter(state__in=OPEN if state == "open" else [state])


class RequestTable(tables.Table):
    number = tables.Column("No.", attrs={"td": {"class": "nowrap"}})
    title = tables.Column("What", linkify=True)
    state = tables.Column()
    waiting = tables.Column("Waiting for", empty_values=())
    submitter = tables.Column("From")
    created_at = tables.Column("Made", attrs={"td": {"class": "nowrap"}})

    class Meta:
        empty_text = "No requests match. Change the filters, or make a new request."

    def render_number(self, record: Request) -> str:
        return str(record)

    def render_state(self, record: Request) -> Any:
        if record.is_open and any(not hold.lifted_at for hold in record.holds.all()):
            return format_html('<span class="badge bad">{}</span>', "On hold")
        label = record.get_state_display()
        return format_html('<span class="badge {}">{}</span>', record.state, label)

    def render_waiting(self, record: Request) -> str:
        return queries.waiting_for(record)

    def render_created_at(self, value: datetime) -> date:
        return timezone.localdate(value)
