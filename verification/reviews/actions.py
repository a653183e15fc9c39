from uuid import UUID

from django.utils import timezone

from governance.ledger import actions as ledger
from governance.ledger.actions import action
from governance.people.models import Person
from governance.policy.rules import Check, callbacks_to
from governance.refusals import Common, Refused
from governance.requests import progress
from governance.requests.attestations import attest
from governance.requests.holds import lift_hold
from governance.requests.models import Request
from governance.requests.queries import situation_of
from governance.requests.rules import barred_from_answering
from verification.reviews.models import Claim
from verification.reviews.queries import Case, case_of
from verification.reviews.rules import Reason, Verdict


@action
def claim(*, request_id: UUID, actor: Person) -> None:
    """Tell colleagues that the case is in hand."""
    case = _case_for(request_id, actor)
    mine = {"reviewer": actor, "at": timezone.now()}
    Claim.objects.update_or_create(request=case.request, defaults=mine)
    ledger.append("review.claimed", actor=actor, request_id=request_id)


@action
def decide(
    *, request_id: UUID, actor: Person, fingerprint: str, verdict: Verdict, reason: str
) -> None:
    """Close the case that the actor saw. A recording that is still being scored stays held."""
    case = _case_for(request_id, actor)
    if fingerprint != case.fingerprint:
        raise Refused(Reason.CASE_CHANGED)
    if not reason.strip():
        raise Refused(Common.REASON_MISSING)

    request = case.request
    request.decisions.create(
        reviewer=actor, queue=case.queue, verdict=verdict, reason=reason, opened_at=case.opened_at
    )
    ledger.append(
        "review.decided",
        actor=actor,
        request_id=request.pk,
        digest=request.digest,
        verdict=verdict,
        summary=verdict.label.lower(),
        reason=reason,
        queue=case.queue,
        opened_at=case.opened_at,
        due_at=case.due_at,
    )
    if verdict is Verdict.CANNOT_TELL:
        _require_callback(request)
    for ground in case.grounds:
        if ground.hold:
            lift_hold(ground.hold, actor=actor, reason="security has decided the case")
        else:
            passed = verdict is not Verdict.FRAUD
            summary = "Passed the security review" if passed else "Failed the security review"
            attest(request, Check.REVIEW, actor=actor, summary=summary, positive=passed)
    if verdict is Verdict.FRAUD:
        progress.reject_as_suspected(request, actor=actor, reason="security judged it to be fraud")

    Claim.objects.filter(request=request).delete()
    request.reports.filter(held=True, closed_at=None).update(closed_at=timezone.now())
    progress.settle(request)


def _case_for(request_id: UUID, actor: Person) -> Case:
    request = Request.objects.get(pk=request_id)
    situation = situation_of(request)
    if reason := situation.reason_not_to(Check.REVIEW, actor.pk):
        raise Refused(reason)
    if not (case := case_of(request, situation)):
        raise Refused(Reason.NO_CASE)
    if case.reviewer not in (None, actor):
        raise Refused(Reason.CLAIMED, name=case.reviewer)
    return case


def _require_callback(request: Request) -> None:
    contacts = request.kind.contacts(request)
    if not (contacts and request.is_open):
        raise Refused(Reason.NOBODY_TO_CALL)
    progress.require(request, callbacks_to(contacts), because="security’s decision")
    if any(barred_from_answering(situation_of(request))):
        raise Refused(Reason.NOBODY_TO_CALL)
