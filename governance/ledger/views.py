import csv
import json
from collections.abc import Iterator
from typing import Any

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.http import content_disposition_header

from governance import keys
from governance.formats.cells import as_text
from governance.ledger import actions, checkpointing, queries
from governance.ledger.checkpoint import Checkpoint, fingerprint
from governance.ledger.forms import CheckpointForm, PeriodForm
from governance.ledger.models import Entry, Head, sentences
from governance.people.models import Person
from governance.people.rules import Role
from governance.requests.actions import note_seen
from governance.requests.models import Request
from governance.web.access import SignedIn, allow
from governance.web.lists import DayFilter, render_list

BODY_SHOWN = 100_000


class EntryFilter(filters.FilterSet):
    event = filters.ChoiceFilter(choices=lambda: [(event, event) for event in sorted(sentences())])
    actor = filters.ModelChoiceFilter(label="Who", queryset=Person.objects.all())
    request = filters.UUIDFilter("request_id", widget=forms.HiddenInput)
    first_day = DayFilter("at", "gte", label="From")
    last_day = DayFilter("at", "lt", label="To")


class EntryTable(tables.Table):
    number = tables.Column("No.", linkify=("ledger-entry", [tables.A("number")]))
    at = tables.Column("When")
    actor = tables.Column("Who", default="Countersign")
    request = tables.Column("Request", linkify=True)
    what = tables.Column(empty_values=())

    class Meta:
        empty_text = "No entries match."

    def render_what(self, record: Entry) -> str:
        return str(record)


@allow(Role.AUDITOR, Role.SECURITY)
def ledger(request: SignedIn) -> HttpResponse:
    entries = Entry.objects.select_related("actor").prefetch_related("request").reverse()
    context = {"head": Head.objects.first()}
    return render_list(request, "ledger/list.html", entries, EntryFilter, EntryTable, context)


@allow(Role.AUDITOR, Role.SECURITY)
def entry(request: SignedIn, number: int) -> HttpResponse:
    found = get_object_or_404(Entry.objects.select_related("actor"), number=number)
    about = Request.objects.filter(pk=found.request_id).first() if found.request_id else None
    note_seen([about] if about else [], request.user)
    try:
        sentence = str(found)
        body = json.dumps(json.loads(found.body), indent=2, ensure_ascii=False)
    except LookupError, TypeError, ValueError:  # An exception may lead to a damaged entry.
        sentence, body = "This entry cannot be read.", found.body
    context = {"entry": found, "about": about, "sentence": sentence, "body": body}
    return render(request, "ledger/entry.html", context | {"shown": BODY_SHOWN})


@allow(Role.AUDITOR, Role.SECURITY)
def checkpoints(request: SignedIn) -> HttpResponse:
    form = CheckpointForm(request.GET or None)
    given = form.cleaned_data["checkpoint"] if form.is_valid() else None
    latest = Entry.objects.filter(event="checkpoint.signed").reverse()[:10]
    context = {
        "form": form,
        "given": given,
        "problem": given and checkpointing.disagreement_with(given),
        "latest": [Checkpoint.of(each.data) for each in latest],
        "fingerprint": fingerprint(keys.signer().public_key),
    }
    return render(request, "ledger/checkpoints.html", context)


@allow(Role.AUDITOR, Role.SECURITY)
def export(request: SignedIn) -> HttpResponseBase:
    form = PeriodForm(request.GET or None)
    if not form.is_valid():
        return render(request, "ledger/export.html", {"form": form})
    period = form.cleaned_data
    actions.record("ledger.exported", actor=request.user, **period)
    name = "ledger-{first_day}-to-{last_day}.csv".format_map(period)
    return StreamingHttpResponse(
        _csv_lines(queries.entries_between(**period)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


class _Echo:
    def write(self, line: str) -> str:
        return line


def _csv_lines(entries: QuerySet[Entry]) -> Iterator[Any]:
    writer = csv.writer(_Echo())
    yield "\ufeff"  # Without it, Excel reads UTF-8 as the local code page.
    yield writer.writerow(["number", "at", "event", "who", "request", "what", "hash", "body"])
    zone = timezone.get_current_timezone()
    for entry in entries.select_related("actor").iterator(2000):
        at = entry.at.astimezone(zone).isoformat(timespec="seconds")
        who, what = as_text(str(entry.actor or "")), as_text(str(entry))
        row = [entry.number, at, entry.event, who, entry.request_id, what, entry.hash, entry.body]
        yield writer.writerow(row)
