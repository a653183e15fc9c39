"""An action asks each question once, and never acts on an answer that it has since outdated."""

from contextlib import suppress

import pytest
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from governance.ledger import actions as ledger
from governance.ledger.queries import first_break
from governance.memory import remembering
from governance.people import queries as people
from governance.people.models import Delegation, Person
from governance.people.rules import Role
from governance.refusals import Refused
from governance.requests import queries
from governance.requests.models import Hold, Queue, Request


def changes(stage, request):
    today, approver = timezone.localdate(), Person.objects.filter(pk=stage.approver.pk)
    hold = {"request": request, "cause": "report", "queue": Queue.ALERTS}
    cover = {"approver": stage.approver, "delegate": stage.clerk}
    return [
        lambda: approver.update(roles=[]),
        lambda: approver.update(roles=[Role.APPROVER], approval_limit=7),
        lambda: Hold.objects.create(**hold),
        lambda: Hold.objects.bulk_create([Hold(**hold)], ignore_conflicts=True),
        lambda: request.holds.update(lifted_at=timezone.now()),
        lambda: request.holds.all().delete(),
        lambda: Delegation.objects.create(first_day=today, last_day=today, **cover),
        lambda: connection.cursor().execute("delete from people_delegation"),
    ]


def test_what_is_remembered_is_always_what_the_database_says(stage):
    request = stage.invoice("5")
    options = changes(stage, request)

    def check():
        remembered = queries.situation_of(request)
        with suppress(EOFError), remembering():
            assert remembered == queries.situation_of(request)
            raise EOFError  # So that the outer memory learns nothing from this one.

    @settings(max_examples=25)
    @given(st.lists(st.tuples(st.sampled_from(options), st.booleans()), min_size=1, max_size=5))
    def play(steps):
        with remembering():
            for change, undo in steps:
                if undo:
                    savepoint = transaction.savepoint_create()
                check()
                change()
                check()
                if undo:
                    transaction.savepoint_rollback(savepoint)
                    check()

    play()


def test_a_question_is_asked_once(stage, django_assert_num_queries):
    request = stage.invoice("5")
    with remembering():
        first = queries.situation_of(request)
        with django_assert_num_queries(0):
            assert queries.situation_of(request) == first


def test_prefetched_rows_are_not_remembered(stage):
    listed = queries.with_situations(Request.objects.all()).get(pk=stage.invoice("5").pk)
    Hold.objects.create(request_id=listed.pk, cause="report", queue=Queue.ALERTS)
    with remembering():
        assert not queries.holds_on(listed)
        assert queries.holds_on(Request.objects.get(pk=listed.pk))


def test_an_action_trusts_nothing_that_was_read_before_its_lock(stage):
    Person.objects.filter(pk=stage.clerk.pk).update(roles=[])
    with remembering():
        # As if the page had read the roles just before another process took them away.
        people.everybody()[stage.clerk.pk].roles = [Role.FINANCE]
        with pytest.raises(Refused):
            ledger.action(people.require_role)(stage.clerk, [Role.FINANCE])


def test_the_chain_continues_from_before_a_step_that_was_rolled_back(stage):
    @ledger.action
    def act():
        kept = ledger.append("request.escalated")
        with suppress(EOFError), transaction.atomic():
            ledger.append("request.escalated")
            raise EOFError
        return ledger.append("request.escalated").number - kept.number

    assert act() == 1
    assert first_break() is None
