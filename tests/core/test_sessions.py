import re
import time

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from allauth.mfa.utils import decrypt
from allauth.usersessions.models import UserSession
from django.contrib.sessions.models import Session
from django.core import mail
from django.test import Client
from django.urls import reverse

from governance.ledger.models import Entry
from governance.people import sessions
from governance.people.models import Person
from governance.people.rules import fault_in_answer
from tests.support import later, signed_in

FIREFOX_ON_ANDROID = "Mozilla/5.0 (Android 15; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0"


def is_signed_in(client, **headers):
    response = client.get(reverse("account"), headers=headers)
    return response.status_code == 200 and "HX-Redirect" not in response


def code_of(person):
    secret = decrypt(person.authenticator_set.get(type="totp").data["secret"])
    return {"code": format_hotp_value(hotp_value(secret, int(time.time() // 30)))}


def with_password(person):
    person.set_password("a long walk to the harbour")
    person.save()
    return person


def on_a_phone(person):
    """Signed in through the pages."""
    phone = Client(REMOTE_ADDR="192.0.2.7", headers={"User-Agent": FIREFOX_ON_ANDROID})
    typed = {"login": person.email, "password": "a long walk to the harbour"}
    phone.post(phone.post(reverse("account_login"), typed)["Location"], code_of(person))
    return phone


def test_an_hour_without_activity_ends_a_session(stage):
    client = signed_in(stage.clerk)
    assert is_signed_in(client)
    for minutes, expected in ((50, True), (100, True), (161, False)):
        with later(minutes=minutes):
            assert is_signed_in(client) == expected


def test_a_session_ends_after_twelve_hours_however_busy_it_is(stage):
    client = signed_in(stage.clerk)
    for minutes in range(55, 13 * 60, 55):
        with later(minutes=minutes):
            assert is_signed_in(client) == (minutes < 12 * 60)


def test_a_page_that_updates_itself_is_not_activity(stage):
    client = signed_in(stage.clerk)
    assert is_signed_in(client)
    for minutes, expected in ((50, True), (61, False)):
        with later(minutes=minutes):
            assert is_signed_in(client, hx_request="true") == expected


def test_signing_out_everywhere_ends_only_ones_own_sessions(stage):
    laptop, phone, colleague = map(signed_in, [stage.clerk, stage.clerk, stage.approver])

    laptop.post(reverse("sign-out-everywhere"))

    assert list(map(is_signed_in, [laptop, phone, colleague])) == [False, False, True]


def test_another_browser_is_listed_and_can_be_signed_out_with_the_second_factor(stage):
    laptop = signed_in(with_password(stage.clerk), just_now=False)
    phone = on_a_phone(stage.clerk)
    page = laptop.get(reverse("account")).text
    [end] = re.findall(r'action="(\S+)">[^/]*Firefox Mobile on Android', page)
    assert "From 192.0.2.7" in page
    assert "192.0.2.7" not in signed_in(stage.approver).get(reverse("account")).text

    asked = laptop.post(end)["Location"]
    assert is_signed_in(phone)
    with later(seconds=30):  # The phone has used this code.
        laptop.post(asked, code_of(stage.clerk))

    assert list(map(is_signed_in, [laptop, phone])) == [True, False]
    assert Entry.objects.get(event="session.ended").actor == stage.clerk


def test_an_idle_session_is_not_listed_and_an_expired_one_is_erased(stage):
    assert is_signed_in(signed_in(stage.clerk))
    for hours, listed, kept in ((0, 1, 1), (2, 0, 1), (13, 0, 0)):
        with later(hours=hours):
            sessions.prune()
            assert Session.objects.count() == UserSession.objects.count() == kept
            assert len(sessions.sign_ins_of(stage.clerk)) == listed


def test_a_copied_cookie_dies_when_the_second_factor_is_shown_again(stage):
    laptop, thief = signed_in(stage.approver, just_now=False), Client()
    thief.cookies["sessionid"] = laptop.cookies["sessionid"].value
    assert is_signed_in(thief)

    laptop.post(reverse("mfa_reauthenticate"), code_of(stage.approver))

    assert len(sessions.sign_ins_of(stage.approver)) == 1
    assert list(map(is_signed_in, [laptop, thief])) == [True, False]


def test_removing_a_second_factor_ends_the_other_sessions(stage):
    laptop, lost_phone = signed_in(stage.clerk), signed_in(stage.clerk)
    Authenticator.objects.create(user=stage.clerk, type="webauthn", data={"name": "Key"})

    laptop.post(reverse("mfa_deactivate_totp"))

    assert list(map(is_signed_in, [laptop, lost_phone])) == [True, False]


def test_security_can_sign_somebody_out_without_suspending_them(stage):
    theirs, security = signed_in(stage.clerk), signed_in(stage.security)

    security.post(reverse("person-sign-out", args=[stage.clerk.pk]))

    assert list(map(is_signed_in, [theirs, security, signed_in(stage.clerk)])) == [
        False,
        True,
        True,
    ]
    assert Entry.objects.get(event="person.signed_out_by_other").actor == stage.security


def test_a_password_reset_is_only_for_those_who_have_joined(stage, client):
    Person.objects.filter(pk=stage.approver.pk).update(joined_at=None)
    for person in (stage.approver, stage.clerk):
        client.post(reverse("account_reset_password"), {"email": person.email})

    [letter] = mail.outbox
    assert letter.to == [stage.clerk.email]

    link = re.search(r"/account/password/\S+", letter.body)[0]
    with later(minutes=61):
        assert "Location" not in client.get(link)

    form = client.get(link)["Location"]
    client.post(form, dict.fromkeys(["password1", "password2"], "correct horse battery"))
    assert Entry.objects.get(event="password.changed").actor == stage.clerk


def test_a_wrong_password_is_logged_without_what_was_typed(stage, client, caplog):
    for login in (stage.clerk.email, "my.secret@phrase.example"):
        client.post(reverse("account_login"), {"login": login, "password": "wrong"})

    assert caplog.messages == [
        f"Wrong password for person {stage.clerk.pk}",
        "Wrong password for person unknown",
    ]


def test_a_provider_s_answer_must_be_its_own_and_about_this_sign_in():
    def fault(token):
        answer = {"id_token": token, "userinfo": {"sub": "7"}}
        return fault_in_answer(answer, issuer="https://login.example.com", nonce="once")

    sound = {"iss": "https://login.example.com/", "nonce": "once", "sub": "7"}
    assert not fault(sound)
    assert fault(None)
    assert all(fault(sound | {claim: "other"}) for claim in sound)


@pytest.mark.parametrize("path", ["/", "/static/web/mark.svg"])
def test_pages_may_run_only_our_own_scripts(stage, path):
    policy = signed_in(stage.clerk).get(path)["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
