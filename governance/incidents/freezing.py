"""Holding everything that shares a payee, an account or a person.

A freeze's holds wait outside the review queues, so deciding some other case on the same request
does not lift them.
"""

from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from governance.incidents import journal, queries
from governance.incidents.models import Freeze, Incident
from governance.incidents.rules import REVIEW_FROZEN_AFTER, Reason
from governance.ledger.actions import action
from governance.notices.actions import notify
from governance.people.models import Person
from governance.people.queries import addresses_of, require_role
from governance.people.rules import Role
from governance.policy.rules import Check
from governance.refusals import Common, Refused
from governance.requests import holds, progress
from governance.requests.models import Hold, Queue, Request
from governance.requests.queries import open_requests_mentioning, situation_of


@action
def freeze(*, incident_id: int, actor: Person, keys: Collection[str]) -> int:
    """Hold every open request that mentions one of the keys, and say how many there are."""
    incident = queries.open_incident_for(actor, incident_id)
    labels = queries.labels_of(set(keys) - {each.key for each in incident.freezes.all()})
    if not labels:
        raise Refused(Reason.NOTHING_TO_FREEZE)
    Freeze.objects.bulk_create(
        Freeze(incident=incident, key=key, label=label) for key, label in labels.items()
    )
    caught = list(open_requests_mentioning(labels))
    for request in caught:
        _hold(request, incident, actor)
    incident.requests.add(*caught, *queries.lately_released(labels))
    journal.record(
        "incident.frozen",
        incident,
        actor=actor,
        keys=list(labels),
        summary=", ".join(labels.values()),
        held=len(caught),
    )
    return len(caught)


def hold_if_frozen(request: Request) -> None:
    """Runs in the action that submits or edits a request."""
    freezes = Freeze.objects.filter(key__in=request.mentions.values("key"))
    for incident in Incident.objects.filter(pk__in=freezes.values("incident")):
        if request.holds.filter(cause=incident.cause, lifted_at=None).exists():
            continue
        hold = _hold(request, incident)
        incident.requests.add(request)
        journal.record("incident.caught", incident, request_id=request.pk)
        notify(
            addresses_of(Role.SECURITY),
            occasion=f"frozen:{hold.pk}",
            subject=f"{incident}: the freeze caught {request}",
            text="It may be another attempt. It is on hold.",
            path=incident.get_absolute_url(),
        )


@action
def exempt(*, incident_id: int, request_id: UUID, actor: Person, reason: str) -> None:
    """Let one request out of the freeze. An edit brings it back in."""
    incident = queries.open_incident_for(actor, incident_id)
    if not reason.strip():
        raise Refused(Common.REASON_MISSING)
    if not (hold := queries.holds_of(incident).filter(request=request_id).first()):
        raise Refused(Reason.NOT_FROZEN, incident=incident)
    if barred := situation_of(hold.request).reason_not_to(Check.REVIEW, actor.pk):
        raise Refused(barred)
    holds.lift_hold(hold, actor=actor, reason=reason)
    journal.record("incident.exempted", incident, actor=actor, request_id=request_id, reason=reason)
    progress.settle(hold.request)


@action
def unfreeze(*, incident_id: int, actor: Person, reason: str, lift: bool = False) -> None:
    """Stop catching requests. Those that are held go to review, one by one.

    With `lift`, their holds are lifted instead, except where the actor is not independent.
    """
    require_role(actor, [Role.SECURITY])
    incident = Incident.objects.get(pk=incident_id)
    if not reason.strip():
        raise Refused(Common.REASON_MISSING)
    if not incident.freezes.exists():
        raise Refused(Reason.NOT_FROZEN, incident=incident)
    incident.freezes.all().delete()
    journal.record("incident.unfrozen", incident, actor=actor, reason=reason, lift=lift)
    for hold in queries.holds_of(incident):
        if lift and not situation_of(hold.request).reason_not_to(Check.REVIEW, actor.pk):
            holds.lift_hold(hold, actor=actor, reason=f"the freeze of {incident} has ended")
            progress.settle(hold.request)
        else:
            why = f"It was frozen by {incident}. The freeze has ended, so decide it on its own."
            holds.move_hold(hold, queue=Queue.HIGH_STAKES, reason=why)


def _hold(request: Request, incident: Incident, actor: Person | None = None) -> Hold:
    return holds.raise_hold(
        request,
        cause=incident.cause,
        reason=f"It is frozen while security looks into incident {incident}.",
        queue=Queue.HIGH_STAKES,
        actor=actor,
        queued_at=timezone.now() + REVIEW_FROZEN_AFTER,
    )
