"""A payment takes the tier of its total with others to its payee, or from its instructor."""

import random
from datetime import timedelta

from django.utils import timezone

from governance.policy.queries import current_policy
from governance.requests.models import PAID, UNDER_WAY, Request, State


def test_the_total_is_what_adding_up_by_hand_gives(stage):
    chance, now, policy = random.Random(7), timezone.now(), current_policy()
    payees = [stage.add_payee(name, established=True) for name in ("Ash", "Birch", "Cedar")]
    bosses = [stage.cfo, stage.hire("Dana Budget", may_instruct=True), None]
    made = {}
    for power in range(9):  # Powers of two, so that no two sets have the same sum.
        payee, boss, amount = chance.choice(payees), chance.choice(bosses), str(2**power)
        paid = (
            stage.pay(amount, payee, instructed_by=boss) if boss else stage.invoice(amount, payee)
        )
        made[paid.pk] = payee, boss, 2**power

    for _ in range(12):
        for pk in made:
            at = now - timedelta(days=chance.choice([0, 3, 7, 8, 400]))
            state = chance.choice([*State, *PAID, *UNDER_WAY])
            Request.objects.filter(pk=pk).update(state=state, submitted_at=at)
        requests = list(Request.objects.filter(pk__in=made))
        for request in requests:
            counted = [
                made[other.pk]
                for other in requests
                if other == request
                or other.state in UNDER_WAY
                or (
                    other.state in PAID and abs(other.submitted_at - request.submitted_at).days <= 7
                )
            ]
            payee, boss, _ = made[request.pk]
            to_payee = sum(amount for to, _, amount in counted if to == payee)
            by_boss = sum(amount for _, by, amount in counted if boss and by == boss)
            assert request.kind.facts(request, policy).amount == max(to_payee, by_boss)
