import math
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format

from governance.company.models import PayingAccount
from governance.company.queries import base_currency, start_of
from governance.formats.accounts import BankAccount
from governance.money import Money, decimals
from governance.payees.kinds import AccountChange, hold_for_account_change
from governance.payments import queries, read_back, screening
from governance.payments.forms import PaymentForm, paying_from
from governance.payments.models import Line
from governance.payments.rules import MAX_TYPED_LINES, Reason
from governance.payments.splits import Split, related_to, splits_of
from governance.people.queries import staff
from governance.people.rules import Role
from governance.policy.document import Channel, Policy, Screening
from governance.policy.queries import current_policy, rates_on
from governance.policy.rules import Category, Contact, Facts
from governance.refusals import Refused
from governance.requests import progress
from governance.requests.kinds import Finding, Kind, Question
from governance.requests.models import UNDER_WAY, Request, Route
from governance.requests.rules import Capacity

LINES_A_PAGE = 250


class Payment(Kind):
    key = "payment"
    label = "Payment"
    summary = "Pay one or more registered payees."
    category = Category.PAYMENT
    form_class = PaymentForm
    releaser_roles = frozenset({Role.FINANCE})
    default_route = Route.KEYED
    instructed = True
    template = "payments/lines.html"

    # --- Its terms

    def worth(self, request: Request) -> int | None:
        total = rates_on(timezone.localdate()).total(_totals(request))
        return None if total is None else total.minor

    def entity(self, request: Request) -> str:
        return request.details["entity"]

    def title(self, request: Request) -> str:
        totals = " and ".join(map(str, _totals(request)))
        if (count := _count(request)) == 1:
            return f"{totals} to {queries.subtotals_of(request)[0].payee_name}"
        return f"{count:,} payments, {totals}"

    def rows(self, request: Request) -> dict[str, str]:
        details = request.details
        account = BankAccount(**details["account"])
        return {"Pay from": f"{details['name']}, {details['entity']}\n{account}"}

    def part_rows(self, request: Request) -> dict[str, str]:
        return {
            f"Line {line.position}, {name}": str(value)
            for line in request.lines.all()[:MAX_TYPED_LINES]
            for name, value in {
                "payee": line.payee_name,
                "account": line.bank_account,
                "amount": line.money,
                "reference": line.reference,
                "invoice": line.invoice_number,
                "dates": f"{date_format(line.pay_on)} to {date_format(line.pay_by)}",
            }.items()
        }

    def context(self, request: Request, query: dict[str, str]) -> dict[str, Any]:
        return {
            "lines": Paginator(request.lines.all(), LINES_A_PAGE).get_page(query.get("page")),
            "totals": queries.totals_of(request.lines.all()),
        }

    def store_parts(self, request: Request, parts: Sequence[Line]) -> None:
        if request.revision:
            request.lines.all().delete()  # The ledger keeps the terms of every revision.
        for position, line in enumerate(parts, start=1):
            line.request, line.position = request, position
        Line.objects.bulk_create(parts, batch_size=2000)

    def stored_parts(self, request: Request) -> list[dict[str, Any]]:
        return [dict(line) for line in request.lines.values(*Line.SIGNED)]

    def is_editable(self, request: Request) -> bool:
        return request.lines.count() <= MAX_TYPED_LINES

    def open_until(self, request: Request) -> datetime:
        return start_of(_last_day(request), plus_days=1)

    # --- Its parties

    def parties(self, request: Request) -> list[tuple[int, Capacity]]:
        payees = (account.payee for account in queries.accounts_of(request).values())
        return [(payee.person_id, Capacity.BENEFICIARY) for payee in payees if payee.person_id]

    def mentions(self, request: Request) -> Iterator[str]:
        for account in queries.accounts_of(request).values():
            yield from (f"payee:{account.payee_id}", f"account:{account.key}")

    def contacts(self, request: Request) -> tuple[Contact, ...]:
        return super().contacts(request) or tuple(
            dict.fromkeys(
                account.payee.contact for account in queries.accounts_of(request).values()
            )
        )

    # --- Its checks

    def facts(self, request: Request, policy: Policy) -> Facts:
        rates, accounts = rates_on(timezone.localdate()), queries.accounts_of(request).values()
        own = Split("", rates.total(_totals(request)))
        total = max([own, *splits_of(request, policy, rates)], key=lambda s: s.rank).total

        routine = set()
        if request.channel == Channel.INVOICE and (request.imported or request.documents.exists()):
            routine = {account.payee.contact for account in accounts} - {
                account.payee.contact for account in accounts if not account.is_established(policy)
            }
        ages = [
            (timezone.now() - each.registered_at).days for each in accounts if not each.imported
        ]
        return Facts(
            self.key,
            self.category,
            request.channel,
            amount=None if total is None else total.amount,
            entity=self.entity(request),
            newest_account_days=min(ages, default=None),
            contacts=self.contacts(request),
            routine_contacts=frozenset(routine),
        )

    def findings(self, request: Request, policy: Policy) -> Iterator[Finding]:
        accounts, lines = queries.accounts_of(request), list(request.lines.all())
        for line in lines:
            line.account = accounts[line.account_id]
            line.payee = line.account.payee
        yield from screening.screen(lines, policy, own=request.pk)

        if (worth := self.worth(request)) is None:
            return  # It takes the strictest tier already.
        for split in splits_of(request, policy, rates_on(timezone.localdate())):
            if split.rank > worth:
                yield Finding(
                    Screening.SPLIT,
                    f"With the other payments {split.shared} that are open or within "
                    f"{policy.split_window_days} days, this comes to "
                    f"{split.total or 'an unknown amount'}, and takes the tier of that total.",
                )

    def read_back(self, request: Request, contact: str) -> list[Question]:
        return read_back.questions(request, contact)

    def on_submit(self, request: Request) -> None:
        under_way = related_to(request, Q(state__in=UNDER_WAY))
        related = Request.objects.filter(pk__in=under_way).exclude(pk=request.pk)
        others = list(related.order_by("number").values_list("pk", "kind_key", "tier_minor"))
        for pk, kind, _ in others:
            if kind == AccountChange.key:
                hold_for_account_change(request, change=Request.objects.get(pk=pk))

        # The earlier parts of a split payment take the tier of its new total too.
        parts = {pk: tier for pk, kind, tier in others if kind == self.key and tier is not None}
        reached = self._threshold_reached(request) if parts else 0
        for pk in (pk for pk, tier in parts.items() if tier < reached):
            progress.reassess(Request.objects.get(pk=pk), because=f"its total with {request}")

    def _threshold_reached(self, request: Request) -> float:
        """The highest that its tier reaches. For a part already past that, nothing changes."""
        policy, places = current_policy(), decimals(base_currency())
        total = math.inf if request.tier_minor is None else request.tier_minor
        whole = [policy.two_approvals_from, policy.review_from]
        whole += [tier.from_amount for tier in policy.tiers]
        limits = (member.approval_limit for member in staff().values())
        thresholds = [
            *(amount * 10**places for amount in whole),
            *(limit + 1 for limit in limits if limit is not None),
            math.inf,  # Reached when a rate is unknown.
        ]
        return max((each for each in thresholds if each <= total), default=0)

    # --- Its release

    def obstacles(self, request: Request) -> Iterator[Refused]:
        paying = PayingAccount.objects.get(pk=request.details["paying_account"])
        if paying_from(paying) != request.details:
            yield Refused(Reason.PAYING_ACCOUNT_CHANGED)

        accounts, subtotals = queries.accounts_of(request), queries.subtotals_of(request)
        for pk, name, signed in dict.fromkeys(
            (s.account, s.payee_name, s.bank_account) for s in subtotals
        ):
            account = accounts[pk]
            if account.retired_at or account.bank_account != signed:
                yield Refused(Reason.ACCOUNT_CHANGED, name=name)
            elif account.is_cooling_off:
                until = date_format(timezone.localtime(account.usable_from), "DATETIME_FORMAT")
                yield Refused(Reason.COOLING_OFF, name=name, until=until)

        if (last_day := _last_day(request)) < timezone.localdate():
            yield Refused(Reason.WINDOW_PASSED, day=date_format(last_day))

    def carry_out(self, request: Request, policy: Policy) -> None:
        if not all(account.first_paid_on for account in queries.accounts_of(request).values()):
            unpaid = queries.accounts_in(request).filter(first_paid_on=None)
            unpaid.update(first_paid_on=timezone.localdate())


def _totals(request: Request) -> list[Money]:
    return queries.sums_of(queries.subtotals_of(request))


def _count(request: Request) -> int:
    return sum(each.count for each in queries.subtotals_of(request))


def _last_day(request: Request) -> date:
    return min(each.pay_by for each in queries.subtotals_of(request))
