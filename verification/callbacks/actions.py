from collections.abc import Mapping, Sequence
from uuid import UUID

from governance.ledger import actions as ledger
from governance.ledger.actions import action
from governance.notices.actions import notify
from governance.numbers.queries import callable_numbers
from governance.people.models import Person
from governance.policy.rules import Check
from governance.refusals import Refused
from governance.requests import progress
from governance.requests import queries as requests
from governance.requests.attestations import attest
from governance.requests.holds import raise_hold
from governance.requests.kinds import Question
from governance.requests.models import Queue, Request, Sighting
from governance.requests.rules import Reason as RequestReason
from verification.callbacks import queries
from verification.callbacks.models import Attempt
from verification.callbacks.rules import (
    MISMATCH_CAUSE,
    MISMATCHES_ALLOWED,
    RETRY_AFTER,
    Outcome,
    Reason,
)


@action
def record_callback(
    *,
    request_id: UUID,
    actor: Person,
    digest: str,
    number_id: int,
    answers: Mapping[str, str] | None = None,
    denied: bool = False,
    note: str = "",
) -> Outcome:
    """Record a call that the actor made. With no `answers` and no denial, nobody picked up.

    The caller never says that the terms match: they type what they heard, and this compares.
    """
    request = requests.submitted_request(request_id, digest)
    situation = requests.situation_of(request)
    if reason := situation.reason_not_to(Check.CALLBACK, actor.pk):
        raise Refused(reason)
    needs = {need.of: need for need in situation.needs if need.check is Check.CALLBACK}
    if not needs:
        raise Refused(Reason.NOT_REQUIRED)
    numbers = callable_numbers(*needs, on_file_at=request.submitted_at)
    if not (number := numbers.filter(pk=number_id).first()):
        raise Refused(Reason.NUMBER_NOT_ON_FILE)
    need = needs[number.contact]
    # A denial is always heard, even after somebody else has had a yes.
    if not denied and situation.is_met(need):
        raise Refused(RequestReason.ALREADY_MET)
    if not denied and queries.is_with_security(request):
        raise Refused(Reason.WITH_SECURITY)

    if denied or answers is None:
        outcome = Outcome.DENIED if denied else Outcome.NO_ANSWER
    else:
        outcome = _compare(request.kind.read_back(request, need.of), answers)
    attempt = request.callbacks.create(
        number=number,
        name=need.name,
        caller=actor,
        outcome=outcome,
        had_seen_terms=Sighting.objects.filter(request=request, person=actor).exists(),
        note=note,
    )
    _record(attempt)

    match outcome:
        case Outcome.CONFIRMED:
            summary = f"Confirmed by {need.name} on a callback"
            attest(request, Check.CALLBACK, need.of, actor=actor, summary=summary)
        case Outcome.NO_ANSWER:
            _schedule_retry(attempt)
        case Outcome.MISMATCH:
            _hold_if_repeated(request, actor)
        case Outcome.DENIED:
            _deny(attempt)
    progress.settle(request)
    return outcome


def _compare(questions: Sequence[Question], answers: Mapping[str, str]) -> Outcome:
    if not questions:
        raise Refused(Reason.NOT_REQUIRED)
    # Every answer is read before any is judged, so that a refusal says nothing about the others.
    matches = []
    for question in questions:
        try:
            if not (answer := answers.get(question.name, "").strip()):
                raise ValueError("Type what they said.")
            matches.append(question.matches(answer))
        except ValueError as error:
            raise Refused(Reason.ANSWER_UNREADABLE, label=question.label, problem=error) from error
    return Outcome.CONFIRMED if all(matches) else Outcome.MISMATCH


def _record(attempt: Attempt) -> None:
    ledger.append(
        "callback.made",
        actor=attempt.caller,
        request_id=attempt.request_id,
        digest=attempt.request.digest,
        contact=attempt.number.contact,
        name=attempt.name,
        number=attempt.number_id,
        ending=attempt.number.e164[-4:],
        outcome=attempt.outcome,
        summary=Outcome(attempt.outcome).label.lower(),
        had_seen_terms=attempt.had_seen_terms,
    )


def _schedule_retry(attempt: Attempt) -> None:
    notify(
        [attempt.caller.email],
        occasion=f"retry:{attempt.pk}",
        subject=f"Ring {attempt.name} again about {attempt.request}",
        text="There was no answer last time. If it is not in your inbox, somebody has done it.",
        at=attempt.at + RETRY_AFTER,
    )


def _hold_if_repeated(request: Request, actor: Person) -> None:
    if request.callbacks.filter(outcome=Outcome.MISMATCH).count() > MISMATCHES_ALLOWED:
        reason = "What the contact stated on the callback did not match, more than once."
        raise_hold(request, cause=MISMATCH_CAUSE, reason=reason, queue=Queue.ALERTS, actor=actor)


def _deny(attempt: Attempt) -> None:
    request, actor = attempt.request, attempt.caller
    reason = f"{attempt.name} denied it on a callback."
    contact = attempt.number.contact
    attest(request, Check.CALLBACK, contact, actor=actor, summary=reason, positive=False)
    raise_hold(request, cause="callback:denied", reason=reason, queue=Queue.ALERTS, actor=actor)
    progress.reject_as_suspected(request, actor=actor, reason=reason)
