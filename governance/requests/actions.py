"""What people do to a request once it has its terms."""

from collections.abc import Iterable
from uuid import UUID

from governance.ledger import actions as ledger
from governance.ledger.actions import action
from governance.passkeys.queries import certified_signature
from governance.people import queries as people
from governance.people.models import Person
from governance.people.rules import MAKE_CHANGES, Role
from governance.policy.rules import Check
from governance.refusals import Common, Refused
from governance.requests import progress, queries, turns
from governance.requests.attestations import attest
from governance.requests.models import OPEN, Request, Sighting, State
from governance.requests.rules import Capacity, Reason, Signoff


@action
def approve(
    *,
    request_id: UUID,
    actor: Person,
    digest: str,
    on_behalf_of: int | None = None,
    assertion: str | None = None,
) -> None:
    """Approve the terms that the actor saw. `assertion` is their passkey's signature on them."""
    request = queries.submitted_request(request_id, digest)
    situation = queries.situation_of(request)
    approval = Signoff(Check.APPROVAL, "", actor.pk, on_behalf_of, assertion is not None)
    if reason := situation.reason_not_to_approve(approval):
        raise Refused(reason)
    signature = None
    if assertion is not None:
        signature = certified_signature(assertion, actor, request_id=request.pk, digest=digest)
        if not signature:
            raise Refused(Reason.SIGNATURE_INVALID)

    summary = "Approved" + (f" for {situation.staff[on_behalf_of].name}" if on_behalf_of else "")
    attest(
        request,
        Check.APPROVAL,
        actor=actor,
        summary=summary + (", signing with a passkey" if signature else ""),
        on_behalf_of=on_behalf_of,
        passkey_signature=signature,
    )
    progress.settle(request)


@action
def reject(*, request_id: UUID, actor: Person, digest: str, reason: str) -> None:
    """Close the request for good. Any approver may, whatever their limit: no is always safe."""
    request = _to_turn_down(request_id, actor, digest, reason)
    attest(request, Check.APPROVAL, actor=actor, summary="Did not approve", positive=False)
    progress.close(request, State.REJECTED, actor=actor, reason=reason)


@action
def send_back(*, request_id: UUID, actor: Person, digest: str, reason: str) -> None:
    """Make it a draft again. Submitting it anew gives it a new digest."""
    request = _to_turn_down(request_id, actor, digest, reason)
    request.state = State.DRAFT
    request.save(update_fields=["state"])
    ledger.append("request.sent_back", actor=actor, request_id=request.pk, reason=reason)
    turns.tell_submitter(request, actor=actor, news="sent back to you")


def _to_turn_down(request_id: UUID, actor: Person, digest: str, reason: str) -> Request:
    request = queries.submitted_request(request_id, digest)
    if not queries.may_turn_down(request, queries.situation_of(request), actor.pk):
        raise Refused(Common.NOT_YOUR_ROLE)
    _require_text(reason)
    return request


@action
def cancel(*, request_id: UUID, actor: Person, reason: str) -> None:
    request = queries.open_request(request_id)
    people.require_role(actor, request.kind.submitter_roles)
    _require_text(reason)
    progress.close(request, State.CANCELLED, actor=actor, reason=reason)


@action
def release(*, request_id: UUID, actor: Person, digest: str, route: str = "") -> Request:
    """Let it go, once, if it is still authorised and is still what was approved."""
    request = queries.submitted_request(request_id, digest)
    people.require_role(actor, request.kind.releaser_roles)
    parties = {(party.person_id, party.capacity) for party in queries.parties_to(request)}
    if (actor.pk, Capacity.BENEFICIARY) in parties:
        raise Refused(Reason.NOT_INDEPENDENT)
    progress.release_checked(request, actor=actor, route=route or request.kind.default_route)
    return request


@action
def record_bank_reference(*, request_id: UUID, actor: Person, reference: str) -> None:
    """Note that a released payment has been keyed at the bank, so that nobody keys it again."""
    request = Request.objects.get(pk=request_id)
    people.require_role(actor, request.kind.releaser_roles)
    if not request.awaits_bank_reference:
        raise Refused(Reason.ALREADY_KEYED)
    request.bank_reference = reference
    request.save(update_fields=["bank_reference"])
    ledger.append("request.keyed", actor=actor, request_id=request.pk, reference=reference)


@action
def comment(*, request_id: UUID, actor: Person, text: str) -> None:
    request = Request.objects.get(pk=request_id)
    people.require_role(actor, request.kind.viewer_roles & MAKE_CHANGES)
    _require_text(text)
    ledger.append("request.commented", actor=actor, request_id=request.pk, text=text)


def note_seen(requests: Iterable[Request], person: Person) -> None:
    """Remember that the person was shown these terms, in case they go on to call back."""
    if not person.has_any([Role.FINANCE, Role.APPROVER]):
        return
    shown = {each.pk for each in requests if each.state in OPEN and each.submitter_id != person.pk}
    known = Sighting.objects.filter(person=person, request__in=shown)
    if unseen := shown - set(known.values_list("request", flat=True)):
        sightings = [Sighting(request_id=each, person=person) for each in unseen]
        Sighting.objects.bulk_create(sightings, ignore_conflicts=True)


def _require_text(text: str) -> None:
    if not text.strip():
        raise Refused(Common.REASON_MISSING)
