"""The pages that show requests."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from governance.ledger import actions as ledger
from governance.passkeys.queries import signing_options
from governance.people.rules import MAKE_CHANGES, Role
from governance.policy.rules import Check
from governance.requests import actions, forms, queries, terms, turns
from governance.requests.lists import RequestFilter, RequestTable
from governance.requests.models import Request
from governance.requests.rules import Signoff, Situation
from governance.topic import contributions
from governance.web import downloads
from governance.web.access import SignedIn, allow
from governance.web.context import readers_zone
from governance.web.lists import render_list


def visible(request: SignedIn, request_id: UUID) -> Request:
    return get_object_or_404(queries.visible_requests(request.user), pk=request_id)


@allow(*Role)
def request_list(request: SignedIn) -> HttpResponse:
    def prepare(page: list[Request]) -> None:
        queries.fetch_situations(page)
        actions.note_seen(page, request.user)

    requests = queries.visible_requests(request.user)
    return render_list(
        request,
        "requests/list.html",
        requests.prefetch_related("submitter").order_by("-number"),
        RequestFilter,
        RequestTable,
        {"may_submit": request.user.has_any(MAKE_CHANGES)},
        on_page=prepare,
    )


@allow(*Role)
def detail(request: SignedIn, request_id: UUID) -> HttpResponse:
    requests = queries.with_situations(queries.visible_requests(request.user))
    subject = get_object_or_404(requests.select_related("submitter", "follows"), pk=request_id)
    situation = queries.situation_of(subject)
    actions.note_seen([subject], request.user)
    with timezone.override(readers_zone(request)):
        panels = [panel(request, subject, situation) for panel in contributions("request_panels")]
    context = {
        "subject": subject,
        "terms": terms.in_words(subject),
        "documents": subject.documents.all(),
        "steps": queries.steps_of(subject, situation),
        "holds": [hold for hold in subject.holds.all() if not hold.lifted_at],
        "obstacles": queries.obstacles_to(subject) if subject.is_under_way else [],
        "panels": panels,
        "timeline": queries.timeline_of(subject),
        **_choices(request, subject, situation),
        **subject.kind.context(subject, request.GET.dict()),
    }
    return render(request, "requests/detail.html", context)


def _choices(request: SignedIn, subject: Request, situation: Situation) -> dict[str, Any]:
    """What this person may do now. It only decides what to show; the actions decide again."""
    person, kind, under_way = request.user, subject.kind, subject.is_under_way
    approval = situation.approval_open_to(person.pk) if under_way else None
    is_releaser = situation.staff[person.pk] in turns.releasers(subject, situation)
    may_key = subject.awaits_bank_reference and is_releaser
    may_amend = subject.is_open and person.has_any(kind.submitter_roles)
    wanted = under_way and situation.empty_seats and person.has_any(kind.approver_roles)
    why_not = situation.reason_not_to_approve(Signoff(Check.APPROVAL, "", person.pk, None, True))
    return {
        "approval": approval,
        "approves_for": approval and approval.on_behalf_of and situation.staff[approval.signer],
        "why_not": why_not.value if wanted and why_not and not approval else "",
        "signing": approval and signing_options(person, subject.pk, subject.digest),
        "needs_passkey": situation.needs_passkey,
        "may_turn_down": under_way and queries.may_turn_down(subject, situation, person.pk),
        "may_release": under_way and situation.is_authorised and is_releaser,
        "may_key": may_key,
        "altered": may_key and not terms.are_as_signed(subject),
        "may_amend": may_amend,
        "may_edit": may_amend and kind.is_editable(subject),
        "may_comment": person.has_any(kind.viewer_roles & MAKE_CHANGES),
        "turn_down_form": forms.ReasonForm(auto_id="turn_down_%s"),
        "cancel_form": forms.ReasonForm(auto_id="cancel_%s"),
        "comment_form": forms.CommentForm(),
        "reference_form": forms.BankReferenceForm(),
        "documents_form": forms.DocumentsForm(),
    }


@allow(*Role)
def document(request: SignedIn, request_id: UUID, document_id: int) -> HttpResponseBase:
    subject = visible(request, request_id)
    file = get_object_or_404(subject.documents, pk=document_id)
    actions.note_seen([subject], request.user)
    ledger.record(
        "file.opened", actor=request.user, request_id=subject.pk, name=file.name, sha256=file.sha256
    )
    return downloads.serve(request, file.key, name=file.name)
