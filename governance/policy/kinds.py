from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from django.urls import reverse
from django.utils.formats import date_format, number_format

from governance.company.queries import base_currency
from governance.people.rules import Role
from governance.policy import actions
from governance.policy.changes import objections_to
from governance.policy.document import Policy
from governance.policy.queries import current_policy, stale_from
from governance.policy.quotes import Quote
from governance.policy.rate_forms import RatesForm
from governance.policy.replay import replay
from governance.policy.words import Wording
from governance.refusals import Refused
from governance.requests.kinds import Administration, Proposal
from governance.requests.models import Request
from governance.requests.rules import Capacity

#: A rate that moves by more than this is pointed out to its approvers.
LARGE_MOVE = Decimal("0.05")


class PolicyChange(Administration):
    key = "policy"
    label = "Policy change"
    summary = "Change thresholds, timings, screening, approver groups or tiers."
    template = "policy/terms.html"

    @classmethod
    def proposal(cls, policy: Policy, *, based_on: int, purpose: str) -> Proposal:
        """It replays recent requests, so call it before the action, outside the lock."""
        before = current_policy()
        details = {
            "based_on": based_on,
            "before": before.model_dump(mode="json"),
            "after": policy.model_dump(mode="json"),
            "replay": replay(before, policy).counts(),
        }
        return Proposal(cls.key, details, purpose)

    def start_url(self) -> str:
        return reverse("policy-edit")

    def title(self, request: Request) -> str:
        return f"Change to policy version {request.details['based_on']}"

    def rows(self, request: Request) -> dict[str, str]:
        def in_words(before: str, after: str) -> str:
            if before and after:
                return "\n→ ".join([before, after]) if "\n" in after else f"{before} → {after}"
            return f"Added: {after}" if after else f"Removed: {before}"

        changes = Wording.today().changes(*_policies(request))
        return {each["field"]: in_words(each["before"], each["after"]) for each in changes}

    def parties(self, request: Request) -> list[tuple[int, Capacity]]:
        """Joining a group that is already there is a gain in authority."""
        before, after = _policies(request)
        return [
            (person, Capacity.SUBJECT)
            for name, members in before.groups.items()
            for person in set(after.groups.get(name, ())) - set(members)
        ]

    def on_submit(self, request: Request) -> None:
        for objection in self.obstacles(request):
            raise objection

    def obstacles(self, request: Request) -> Iterator[Refused]:
        return objections_to(_policies(request)[1], based_on=request.details["based_on"])

    def carry_out(self, request: Request, policy: Policy) -> None:
        actions.adopt(_policies(request)[1], request_id=request.pk)


def _policies(request: Request) -> tuple[Policy, Policy]:
    details = request.details
    return Policy.model_validate(details["before"]), Policy.model_validate(details["after"])


class RatesChange(Administration):
    key = "rates"
    label = "Exchange rates"
    summary = "Load the ECB’s rates or type some. They decide which tier a foreign payment is in."
    form_class = RatesForm
    submitter_roles = Administration.submitter_roles | {Role.FINANCE}
    template = "policy/rate_terms.html"

    def title(self, request: Request) -> str:
        newest = _newest(request)
        what = f"{len(newest)} currencies" if len(newest) > 3 else ", ".join(newest)
        return f"Exchange rates for {what}"

    def rows(self, request: Request) -> dict[str, str]:
        base, moves = base_currency(), _moves(request)
        return {"Source": request.details["source"]} | {
            code: f"{number_format(quote.per_base)} for one {base}, "
            + date_format(date.fromisoformat(quote.day))
            + (f" ({moves[code]:+.1%})" if code in moves else " (first rate)")
            for code, quote in _newest(request).items()
        }

    def context(self, request: Request, query: dict[str, str]) -> dict[str, Any]:
        newest = set(_newest(request).values())
        return {
            "moved": [code for code, move in _moves(request).items() if abs(move) > LARGE_MOVE],
            "stale": request.is_open and max(quote.day for quote in newest) <= str(stale_from()),
            "large_move": f"{LARGE_MOVE:.0%}",
            "earlier": [row for row in request.details["rates"] if Quote(*row) not in newest],
        }

    def carry_out(self, request: Request, policy: Policy) -> None:
        actions.load_rates(request.details["rates"], request_id=request.pk)


def _newest(request: Request) -> dict[str, Quote]:
    newest = {code: Quote(day, code, rate) for day, code, rate in sorted(request.details["rates"])}
    return dict(sorted(newest.items()))


def _moves(request: Request) -> dict[str, Decimal]:
    """How far each rate is from the one last known, as a fraction of it."""
    newest = _newest(request)
    return {
        code: Decimal(newest[code].per_base) / Decimal(was) - 1
        for code, was in sorted(request.details["before"].items())
    }
