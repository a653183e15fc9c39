from datetime import timedelta
from typing import Any
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from governance import keys
from governance.controls.queries import TESTS
from governance.controls.testing.procedure import Outcome
from governance.evidence import actions, queries
from governance.evidence.forms import OrderForm
from governance.evidence.models import FILE_KEPT_FOR, Pack
from governance.evidence.pack.audit import TieOut
from governance.evidence.pack.layout import Order
from governance.evidence.rules import READERS
from governance.ledger.actions import record
from governance.ledger.checkpoint import fingerprint
from governance.ledger.forms import PeriodForm
from governance.requests.actions import note_seen
from governance.requests.kinds import kinds
from governance.requests.models import OPEN, Request
from governance.web import downloads
from governance.web.access import SignedIn, allow
from governance.web.feedback import refusals_on
from governance.web.lists import render_list

PACKS_SHOWN = 20


@allow(*READERS)
def desk(request: SignedIn) -> HttpResponse:
    form = OrderForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with refusals_on(form):
            return redirect(
                actions.order_pack(actor=request.user, order=Order(**form.cleaned_data))
            )
    packs = Pack.objects.select_related("person", "job").defer("summary")[:PACKS_SHOWN]
    return render(request, "evidence/desk.html", {"form": form, "packs": packs})


@allow(*READERS)
def pack(request: SignedIn, pack_id: UUID) -> HttpResponse:
    found = get_object_or_404(Pack.objects.select_related("person", "job"), pk=pack_id)
    context = {"pack": found, **(_results(found.summary) if found.built_at else {})}
    context |= {"fingerprint": fingerprint(keys.signer().public_key), "kept": FILE_KEPT_FOR.days}
    return render(request, "evidence/pack.html", context)


def _results(summary: dict[str, Any]) -> dict[str, Any]:
    tests = summary["tests"]
    sample = Request.objects.filter(number__in=summary["sample"]).prefetch_related("documents")
    return {
        "tests": [
            (test, tests[key], Outcome(tests[key]["outcome"]))
            for key, test in TESTS.items()
            if key in tests
        ],
        "population": sorted(
            (kinds()[kind].label if kind in kinds() else kind, count)
            for kind, count in summary["population"].items()
        ),
        "bank": [TieOut(**row) for row in summary["bank"]],
        "sample": sample.order_by("number"),
    }


@allow(*READERS)
def download(request: SignedIn, pack_id: UUID) -> HttpResponseBase:
    found = get_object_or_404(Pack.objects.exclude(key=""), pk=pack_id)
    # Its ledger has the terms of the requests that are still open.
    note_seen(Request.objects.filter(state__in=OPEN, created_at__lte=found.built_at), request.user)
    record("file.opened", actor=request.user, name=str(found), sha256=found.sha256)
    return downloads.serve(request, found.key, name=str(found))


class ReleaseFilter(filters.FilterSet):
    kind = filters.ChoiceFilter(
        "request__kind_key",
        label="Kind",
        choices=lambda: [(key, kind.label) for key, kind in kinds().items()],
    )


class ReleaseTable(tables.Table):
    request = tables.Column(linkify=True, attrs={"td": {"class": "nowrap"}})
    at = tables.Column("Released")
    request__title = tables.Column("What")
    request__entity = tables.Column("Entity")
    story = tables.TemplateColumn(
        """<a href="{% url 'ledger' %}?request={{ record.request_id }}">All its entries</a>""",
        verbose_name="Ledger",
    )

    class Meta:
        empty_text = "Nothing like that was released in this period."


@allow(*READERS)
def population(request: SignedIn, pack_id: UUID) -> HttpResponse:
    found = get_object_or_404(Pack.objects.exclude(built_at=None), pk=pack_id)
    rows, context = queries.releases_in(found), {"pack": found}
    return render_list(
        request, "evidence/population.html", rows, ReleaseFilter, ReleaseTable, context
    )


@allow(*READERS)
def access(request: SignedIn) -> HttpResponse:
    today = timezone.localdate()
    form = PeriodForm(request.GET or {"first_day": today - timedelta(days=90), "last_day": today})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        replayed = queries.access_between(**form.cleaned_data)
        context |= {"holders": replayed.holders(), "changes": replayed.changes[::-1]}
    return render(request, "evidence/access.html", context)
