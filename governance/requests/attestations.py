"""Writing down somebody's word so that it cannot be forged, and checking it again."""

from typing import Any

from governance import keys
from governance.ledger import actions as ledger
from governance.passkeys.queries import is_valid_signature
from governance.people.models import Person
from governance.policy.rules import Check
from governance.requests.models import Attestation, Request
from governance.requests.queries import requirements_of
from governance.signing import is_signed


def attest(
    request: Request,
    check: Check,
    of: str = "",
    *,
    actor: Person,
    summary: str,
    positive: bool = True,
    on_behalf_of: int | None = None,
    passkey_signature: dict[str, Any] | None = None,
) -> Attestation:
    """Runs inside an action that has asked the rules."""
    [requirement] = (each for each in requirements_of(request) if each.need.key == (check, of))
    attestation = Attestation(
        request=request,
        requirement=requirement,
        digest=request.digest,
        actor=actor,
        on_behalf_of_id=on_behalf_of,
        positive=positive,
        passkey_signature=passkey_signature,
    )
    facts = attestation.sealed_facts
    attestation.seal = keys.signer().sign("attestation", facts)
    attestation.save()
    ledger.append(
        "attestation.given",
        actor=actor,
        request_id=request.pk,
        summary=summary,
        seal=attestation.seal,
        **facts,
    )
    return attestation


def is_intact(attestation: Attestation) -> bool:
    """Whether this installation made it, for this request, and a passkey signed what it claims."""
    public_key = keys.signer().public_key
    facts, signature = attestation.sealed_facts, attestation.passkey_signature
    return is_signed("attestation", facts, signature=attestation.seal, public_key=public_key) and (
        signature is None
        or is_valid_signature(
            signature,
            person_id=attestation.actor_id,
            request_id=attestation.request_id,
            digest=attestation.digest,
        )
    )
