from collections.abc import Callable
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from django import forms as django_forms
from django.db.models import F
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from governance.incidents import actions, forms, freezing, queries, signals
from governance.incidents.models import Incident, Step
from governance.incidents.rules import Source, source_of
from governance.ledger.models import Entry
from governance.people.rules import SEE_PAYMENTS, Role
from governance.requests.actions import note_seen
from governance.requests.forms import ReasonForm
from governance.requests.models import Request
from governance.requests.rules import Situation
from governance.requests.views.reading import visible
from governance.web.access import SignedIn, allow
from governance.web.feedback import is_valid, refusals_on, reporting
from governance.web.lists import render_list

#: An incident may be about a colleague, so others see only the steps that they own.
READERS = (Role.SECURITY, Role.AUDITOR)
MAX_SHOWN = 100


class IncidentFilter(filters.FilterSet):
    open = filters.TypedChoiceFilter(
        "closed_at",
        "isnull",
        label="State",
        choices=[("", "Any"), ("yes", "Open"), ("no", "Closed")],
        coerce=lambda answer: answer == "yes",
    )
    source = filters.ChoiceFilter(label="Opened from", choices=Source.choices)


class IncidentTable(tables.Table):
    id = tables.Column("No.", attrs={"td": {"class": "nowrap"}})
    title = tables.Column("What", linkify=True)
    source = tables.Column("From")
    opened_at = tables.Column("Opened")
    conclusion = tables.Column("State", empty_values=())

    class Meta:
        empty_text = "No incidents here."

    def render_id(self, record: Incident) -> str:
        return str(record)

    def render_conclusion(self, record: Incident) -> str:
        if record.closed_at:
            return record.get_conclusion_display()
        return format_html('<span class="badge bad">{}</span>', "Open")


class OriginForm(django_forms.Form):
    entry = django_forms.IntegerField(required=False, min_value=1, max_value=2**62)
    request = django_forms.UUIDField(required=False)


@allow(*READERS)
def incident_list(request: SignedIn) -> HttpResponse:
    incidents = Incident.objects.order_by(F("closed_at").desc(nulls_first=True), "-pk")
    recent = signals.recent()
    note_seen([each.entry.request for each in recent if each.entry.request], request.user)
    context = {"signals": recent}
    template = "incidents/list.html"
    return render_list(request, template, incidents, IncidentFilter, IncidentTable, context)


@allow(Role.SECURITY)
def new(request: SignedIn) -> HttpResponse:
    signal, subject = _origin(request)
    source = signal and source_of(signal.event, signal.data)
    if signal and not source:
        raise Http404
    if request.method == "GET" and (earlier := getattr(signal, "incident", None)):
        return redirect(earlier)

    title = " on ".join(str(part) for part in (source and source.label, subject) if part)
    form = forms.IncidentForm(
        request.POST or None,
        suggested=signals.keys_suggested_by(signal, subject),
        initial={"title": title},
    )
    if form.is_valid():
        with refusals_on(form):
            given = {name: form.cleaned_data[name] for name in ("title", "description", "keys")}
            about = subject.pk if subject else None
            return redirect(
                actions.open_incident(actor=request.user, signal=signal, request_id=about, **given)
            )
    note_seen([subject] if subject else [], request.user)
    context = {"form": form, "signal": signal, "subject": subject}
    return render(request, "incidents/new.html", context)


def _origin(request: SignedIn) -> tuple[Entry | None, Request | None]:
    if not (origin := OriginForm(request.GET)).is_valid():
        raise Http404
    if number := origin.cleaned_data["entry"]:
        entry = get_object_or_404(Entry, number=number)
        return entry, visible(request, entry.request_id) if entry.request_id else None
    request_id = origin.cleaned_data["request"]
    return None, request_id and visible(request, request_id)


@allow(*READERS)
def detail(request: SignedIn, incident_id: int) -> HttpResponse:
    incident = get_object_or_404(Incident, pk=incident_id)
    form = forms.CloseForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            actions.close(incident_id=incident.pk, actor=request.user, **form.cleaned_data)
            return redirect(incident)

    held = [hold.request for hold in queries.holds_of(incident)[:MAX_SHOWN]]
    note_seen([*held, *filter(None, [incident.request])], request.user)
    steps = incident.steps.select_related("owner", "done_by")
    context = {
        "incident": incident,
        "may_run": not incident.closed_at and request.user.has_any([Role.SECURITY]),
        "steps": steps,
        "may_close": all(step.done_at for step in steps),
        "freezes": incident.freezes.all(),
        "held": held,
        "held_count": queries.holds_of(incident).count(),
        "released": queries.released_in(incident)[:MAX_SHOWN],
        "released_count": queries.released_in(incident).count(),
        "involved": incident.requests.order_by("number")[:MAX_SHOWN],
        "involved_count": incident.requests.count(),
        "entries": incident.entries.select_related("actor").prefetch_related("request"),
        "close_form": form,
        "unfreeze_form": forms.UnfreezeForm(auto_id="unfreeze_%s"),
        "legal_form": forms.LegalHoldForm(
            auto_id="legal_%s", initial={"held": not incident.legal_hold}
        ),
        "note_form": forms.NoteForm(),
    }
    return render(request, "incidents/detail.html", context)


@allow(Role.SECURITY)
def freeze(request: SignedIn, incident_id: int) -> HttpResponse:
    incident = get_object_or_404(Incident, pk=incident_id)
    frozen = {each.key for each in incident.freezes.all()}
    suggested = signals.keys_suggested_by(incident.signal, incident.request) - frozen
    form = forms.FreezeForm(request.POST or None, suggested=suggested)
    if form.is_valid():
        with refusals_on(form):
            keys = form.cleaned_data["keys"]
            freezing.freeze(incident_id=incident.pk, actor=request.user, keys=keys)
            return redirect(incident)
    return render(request, "incidents/freeze.html", {"incident": incident, "form": form})


@allow(Role.SECURITY)
@require_POST
def unfreeze(request: SignedIn, incident_id: int) -> HttpResponse:
    return _act(request, incident_id, forms.UnfreezeForm, freezing.unfreeze, "The freeze is over.")


@allow(Role.SECURITY)
@require_POST
def note(request: SignedIn, incident_id: int) -> HttpResponse:
    return _act(request, incident_id, forms.NoteForm, actions.add_note, "Noted.")


@allow(Role.SECURITY)
@require_POST
def legal_hold(request: SignedIn, incident_id: int) -> HttpResponse:
    return _act(request, incident_id, forms.LegalHoldForm, actions.set_legal_hold, "Recorded.")


def _act(
    request: SignedIn,
    incident_id: int,
    form_class: type[django_forms.Form],
    act: Callable[..., None],
    success: str,
) -> HttpResponse:
    incident = get_object_or_404(Incident, pk=incident_id)
    if is_valid(request, form := form_class(request.POST)):
        with reporting(request, success):
            act(incident_id=incident.pk, actor=request.user, **form.cleaned_data)
    return redirect(incident)


@allow(Role.SECURITY)
@require_POST
def exempt(request: SignedIn, incident_id: int, request_id: UUID) -> HttpResponse:
    incident, subject = get_object_or_404(Incident, pk=incident_id), visible(request, request_id)
    if is_valid(request, form := ReasonForm(request.POST)):
        with reporting(request, f"{subject} is out of the freeze."):
            freezing.exempt(
                incident_id=incident.pk,
                request_id=subject.pk,
                actor=request.user,
                **form.cleaned_data,
            )
    return redirect(subject)


@allow(*SEE_PAYMENTS)
def step(request: SignedIn, step_id: int) -> HttpResponse:
    shown = get_object_or_404(Step, pk=step_id)
    is_reader, is_mine = request.user.has_any(READERS), shown.owner == request.user
    if not (is_reader or is_mine):
        raise Http404
    form = forms.StepForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            actions.finish_step(step_id=shown.pk, actor=request.user, **form.cleaned_data)
            return redirect(shown.incident if is_reader else shown)
    context = {
        "step": shown,
        "is_reader": is_reader,
        "may_finish": is_mine or request.user.has_any([Role.SECURITY]),
        "released": queries.released_in(shown.incident)[:MAX_SHOWN],
        "form": form,
        "owner_form": forms.OwnerForm(initial={"owner": shown.owner_id}),
    }
    return render(request, "incidents/step.html", context)


@allow(Role.SECURITY)
@require_POST
def assign(request: SignedIn, step_id: int) -> HttpResponse:
    shown = get_object_or_404(Step, pk=step_id)
    if is_valid(request, form := forms.OwnerForm(request.POST)):
        with reporting(request, f"It is now with {form.cleaned_data['owner']}."):
            actions.assign(step_id=shown.pk, actor=request.user, **form.cleaned_data)
    return redirect(shown.incident)


def panel(request: SignedIn, subject: Request, situation: Situation) -> str:
    if not request.user.has_any(READERS):
        return ""
    causes = {hold.cause for hold in subject.holds.all() if subject.is_open and not hold.lifted_at}
    context = {
        "subject": subject,
        "incidents": [
            (each, ReasonForm(auto_id=f"exempt_{each.pk}_%s") if each.cause in causes else None)
            for each in subject.incidents.all()
        ],
        "signals": [each for each in signals.about(subject) if not each.incident],
    }
    return render_to_string("incidents/panel.html", context, request)
