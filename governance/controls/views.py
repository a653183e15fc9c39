from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from governance.controls import actions, forms, queries
from governance.controls.catalogue import CATALOGUE, coverage
from governance.controls.frameworks import FRAMEWORKS, title_of
from governance.controls.models import Attachment, Attestation, Finding, Round
from governance.controls.queries import TESTS, Operated, Result
from governance.controls.rules import NIGHTLY_DAYS, OWNER_ROLES
from governance.files import storing
from governance.ledger.actions import record
from governance.people.rules import SEE_PAYMENTS, Role
from governance.web import downloads
from governance.web.access import SignedIn, allow
from governance.web.feedback import refusals_on, reporting
from governance.web.lists import render_list

OVERSEERS = (Role.AUDITOR, Role.SECURITY)
SHOWN = 20


@allow(*OVERSEERS)
def controls(request: SignedIn) -> HttpResponse:
    rounds = queries.recent_rounds()
    rows = [
        (each, [Result.of(round_, each.tests) for round_ in rounds if each.tests])
        for each in queries.operated_controls().values()
    ]
    context = {
        "rows": rows,
        "frameworks": FRAMEWORKS,
        "finished": rounds[-1] if rounds else None,
        "latest": Round.objects.select_related("job").last(),
        "days": NIGHTLY_DAYS,
        "unanswered": sum(queries.unanswered().values()),
    }
    return render(request, "controls/list.html", context)


@allow(*OVERSEERS)
def clauses(request: SignedIn) -> HttpResponse:
    known = [each.control for each in queries.operated_controls().values()]
    return render(request, "controls/clauses.html", {"coverage": coverage(known)})


@allow(Role.SECURITY)
@require_POST
def run_tests(request: SignedIn) -> HttpResponse:
    with reporting(request):
        actions.start_round(actor=request.user)
    return redirect("controls")


def _operated(request: SignedIn, key: str) -> Operated:
    """Besides security and the auditors, an owner may open their own control."""
    if not (operated := queries.operated_controls().get(key)):
        raise Http404
    if not (request.user.has_any(OVERSEERS) or operated.is_owned_by(request.user)):
        raise PermissionDenied
    return operated


@allow(*SEE_PAYMENTS)
def control(request: SignedIn, key: str) -> HttpResponse:
    return _control_page(request, _operated(request, key))


def _control_page(request: SignedIn, operated: Operated, **bound: Any) -> HttpResponse:
    key, rounds = operated.control.key, queries.recent_rounds()
    context = {
        "operated": operated,
        "control": operated.control,
        "mappings": [
            (framework, [(clause, title_of(clause)) for clause in clauses])
            for framework, clauses in operated.control.mappings
        ],
        "tests": [(test, [Result.of(each, [test]) for each in rounds]) for test in operated.tests],
        "days": NIGHTLY_DAYS,
        "findings": Finding.objects.filter(control=key, answered=False).order_by("pk")[:SHOWN],
        "attestations": _latest(Attestation, key),
        "attachments": _latest(Attachment, key),
        "attestation_form": operated.is_owned_by(request.user) and forms.AttestationForm(),
        "evidence_form": operated.is_managed_by(request.user) and forms.EvidenceForm(),
    }
    return render(request, "controls/control.html", context | bound)


def _latest(model: type[Attestation] | type[Attachment], key: str) -> Any:
    return model.objects.filter(control=key).select_related("person").order_by("-pk")[: 5 * SHOWN]


@allow(Role.SECURITY)
def edit_control(request: SignedIn, key: str = "") -> HttpResponse:
    initial, shipped = {}, CATALOGUE.get(key)
    if operated := key and _operated(request, key):
        added = [c for c in operated.control.clauses if not (shipped and c in shipped.clauses)]
        initial = vars(operated.control) | {"owner": operated.owner, "clauses": ", ".join(added)}
    form = forms.ControlForm(request.POST or None, initial=initial, shipped=bool(shipped))
    if form.is_valid():
        with refusals_on(form):
            saved = actions.save_control(actor=request.user, key=key, **form.cleaned_data)
            return redirect("control", saved)
    return render(request, "controls/edit.html", {"form": form, "operated": operated})


@allow(*OWNER_ROLES)
@require_POST
def attest_control(request: SignedIn, key: str) -> HttpResponse:
    operated, form = _operated(request, key), forms.AttestationForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            actions.attest_control(actor=request.user, key=key, **form.cleaned_data)
            return redirect(operated)
    return _control_page(request, operated, attestation_form=form)


@allow(*OWNER_ROLES)
@require_POST
def attach_evidence(request: SignedIn, key: str) -> HttpResponse:
    operated, form = _operated(request, key), forms.EvidenceForm(request.POST, request.FILES)
    if form.is_valid():
        with refusals_on(form), storing(form.cleaned_data["files"], "controls") as files:
            note = form.cleaned_data["note"]
            actions.attach_evidence(actor=request.user, key=key, files=files, note=note)
            return redirect(operated)
    return _control_page(request, operated, evidence_form=form)


@allow(*SEE_PAYMENTS)
def evidence(request: SignedIn, key: str, file_id: int) -> HttpResponseBase:
    _operated(request, key)
    file = get_object_or_404(Attachment, pk=file_id, control=key)
    record("file.opened", actor=request.user, name=file.name, sha256=file.sha256)
    return downloads.serve(request, file.key, name=file.name)


class FindingFilter(filters.FilterSet):
    test = filters.ChoiceFilter(
        label="Test", choices=[(key, f"{t.control}: {t.title}") for key, t in TESTS.items()]
    )
    answered = filters.ChoiceFilter(label="Response", choices=[(0, "Awaited"), (1, "Given")])


class FindingTable(tables.Table):
    id = tables.Column("Exception", linkify=True)
    control = tables.Column()
    at = tables.Column("When", attrs={"td": {"class": "nowrap"}})
    reference = tables.Column("Request")
    text = tables.Column("What is wrong")
    answered = tables.Column("Response")

    class Meta:
        empty_text = "No exceptions match."

    def render_id(self, record: Finding) -> str:
        return str(record)

    def render_answered(self, value: bool) -> str:
        return "Given" if value else "Awaited"


@allow(*OVERSEERS)
def exceptions(request: SignedIn) -> HttpResponse:
    findings = Finding.objects.order_by("-pk")
    return render_list(request, "controls/exceptions.html", findings, FindingFilter, FindingTable)


@allow(*SEE_PAYMENTS)
def exception(request: SignedIn, finding_id: int) -> HttpResponse:
    return _exception_page(request, finding_id, forms.ResponseForm())


@allow(*OWNER_ROLES)
@require_POST
def respond(request: SignedIn, finding_id: int) -> HttpResponse:
    finding, form = get_object_or_404(Finding, pk=finding_id), forms.ResponseForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            actions.respond(actor=request.user, finding_id=finding_id, **form.cleaned_data)
            return redirect(finding)
    return _exception_page(request, finding_id, form)


def _exception_page(request: SignedIn, finding_id: int, form: forms.ResponseForm) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=finding_id)
    operated = _operated(request, finding.control)
    context = {
        "finding": finding,
        "operated": operated,
        "test": TESTS[finding.test],
        "responses": finding.responses.select_related("person"),
        "form": operated.is_managed_by(request.user) and form,
    }
    return render(request, "controls/exception.html", context)
