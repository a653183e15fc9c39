import re

import pytest
from allauth.mfa.models import Authenticator
from django.core import mail
from django.urls import reverse

from governance.notices.actions import send_due
from governance.people import recovery
from governance.people.actions import suspend
from governance.people.models import Person, Recovery
from governance.people.rules import Reason, Role
from tests.support import later, refused, signed_in

PASSWORD = "correct horse battery"


def invited(stage):
    details = {"name": "Priya Raman", "email": "Priya@Example.com", "roles": [Role.APPROVER]}
    stage.authorise(stage.ask("invitation", stage.admin, **details))
    send_due()
    [letter] = [
        each for each in mail.outbox if each.to == ["priya@example.com"] and "/join/" in each.body
    ]
    return re.search(r"/join/\S+", letter.body)[0]


def test_an_invitation_works_once_and_leads_only_to_enrolment(stage, client):
    link = invited(stage)

    assert "too short" in client.post(link, {"password": "short"}).text
    client.post(link, {"password": PASSWORD})

    assert client.get(reverse("requests"))["Location"] == reverse("enrol")
    client.logout()
    assert client.post(link, {"password": PASSWORD + "!"}).status_code == 404


def test_a_password_made_of_names_that_anybody_knows_is_refused(stage, client):
    link = invited(stage)

    for guess in ("Harbourlight2027!", "Countersign#2027", "RamanPriya2027", "password" * 20):
        assert "easy to guess" in client.post(link, {"password": guess}).text, guess
    assert client.post(link, {"password": PASSWORD * 5 + "!"})["Location"] == reverse("enrol")


def test_an_invitation_expires(stage, client):
    link = invited(stage)

    with later(days=8):
        assert client.get(link).status_code == 404


@pytest.mark.parametrize("path", ["/account/signup/", "/account/email/", "/admin/", "/demo/"])
def test_there_is_no_way_round_an_invitation(stage, path):
    assert signed_in(stage.admin).get(path).status_code == 404


def test_a_password_alone_opens_nothing(stage, client):
    signed_in(stage.approver)
    stage.approver.set_password(PASSWORD)
    stage.approver.save()

    step = client.post(
        reverse("account_login"), {"login": stage.approver.email, "password": PASSWORD}
    )

    assert step["Location"] == reverse("mfa_authenticate")
    assert client.get("/")["Location"].startswith(reverse("account_login"))


def test_the_second_factor_is_asked_for_again_before_approving(stage):
    payment = stage.pay()
    url = reverse("request-approve", args=[payment.pk])

    for extra in ({}, {"assertion": " "}):
        step = signed_in(stage.approver, just_now=False).post(
            url, {"digest": payment.digest} | extra
        )
        assert step["Location"].startswith(reverse("mfa_reauthenticate"))
    signed_in(stage.approver, just_now=False).post(
        url, {"digest": payment.digest, "assertion": "x"}
    )

    assert not payment.attestations.exists()


def test_totp_secrets_are_stored_encrypted(stage):
    signed_in(stage.clerk)

    assert Authenticator.objects.get().data["secret"].startswith("gAAAA")


def test_a_leaver_loses_access_at_once_and_their_history_stays(stage):
    payment, browser = stage.pay(), signed_in(stage.clerk)

    suspend(person_id=stage.clerk.pk, actor=stage.admin, reason="Left")

    assert browser.get("/")["Location"].startswith(reverse("account_login"))
    assert "Fiona Chan" in signed_in(stage.auditor).get(payment.get_absolute_url()).text
    assert (
        "<ins>Suspended</ins>" in signed_in(stage.auditor).get(stage.clerk.get_absolute_url()).text
    )


def test_a_factor_reset_takes_two_approvals_and_signs_the_person_out(stage):
    browser = signed_in(stage.clerk)
    reset = stage.ask("factor_reset", stage.admin, person=stage.clerk)
    stage.approve(reset, stage.approver)
    assert stage.clerk.authenticator_set.exists()

    stage.approve(reset, stage.security)

    assert not stage.clerk.authenticator_set.exists()
    assert browser.get("/").status_code == 302


def lose_approvers(stage):
    for person in (stage.approver, stage.second_approver):
        suspend(person_id=person.pk, actor=stage.admin, reason="Left")


def test_recovery_is_only_for_too_few_approvers_and_takes_72_hours(stage):
    newcomer = {"email": "new@example.com", "name": "New Approver"}
    with refused(Reason.ENOUGH_APPROVERS):
        recovery.recover_approver(**newcomer)
    lose_approvers(stage)

    recovery.recover_approver(**newcomer)
    send_due()

    told = {to for each in mail.outbox if "without approval" in each.subject for to in each.to}
    assert told == set(Person.objects.values_list("email", flat=True))
    with later(hours=71), refused(Reason.NOTICE_RUNNING):
        recovery.recover_approver(**newcomer)
    with later(hours=73):
        assert recovery.recover_approver(**newcomer).roles == [Role.APPROVER]


def test_anyone_on_the_staff_can_stop_a_recovery(stage):
    lose_approvers(stage)
    notice = recovery.recover_approver(email="new@example.com", name="New")

    signed_in(stage.clerk).post(reverse("recovery-stop", args=[notice.pk]))

    with later(hours=73):
        assert isinstance(recovery.recover_approver(email="new@example.com", name="New"), Recovery)
