from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils import timezone

from governance.company.queries import start_of
from governance.people.models import Person, Scope
from governance.people.queries import standing_of
from governance.people.rules import Reason, Role
from governance.requests.forms import RequestForm
from governance.signing import plain_json
from governance.web.forms import BaseAmountField, DateField


class StandingForm(forms.Form):
    """What may be said about a person."""

    name = forms.CharField(max_length=150)
    email = forms.EmailField(label="E-mail", max_length=254)
    roles = forms.MultipleChoiceField(
        choices=Role,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Somebody who only gives instructions needs none, and never signs in.",
    )
    approval_limit = BaseAmountField(
        label="May approve up to",
        required=False,
        help_text="In the base currency. Empty is no limit.",
    )
    may_instruct = forms.BooleanField(label="May instruct payments and access", required=False)
    instruction_limit = BaseAmountField(
        label="May instruct up to",
        required=False,
        help_text="In the base currency. Empty is no limit.",
    )
    last_day = DateField(
        label="Last day of access", required=False, help_text="For an outside auditor or a temp."
    )

    #: Whom it is about, if they exist.
    person: Person | None = None

    @staticmethod
    def initial_for(person: Person) -> dict[str, Any]:
        ends_at = person.access_ends_at
        last_day = ends_at and timezone.localdate(ends_at) - timedelta(days=1)
        return standing_of(person) | {"last_day": last_day}

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        if Person.objects.filter(email=email).first() not in (None, self.person):
            raise forms.ValidationError(Reason.EMAIL_TAKEN.value.format(email=email))
        return email

    def standing(self) -> dict[str, Any]:
        given = self.cleaned_data
        as_typed = ("name", "email", "approval_limit", "may_instruct", "instruction_limit")
        return {name: given[name] for name in as_typed} | {
            "roles": sorted(given["roles"]),
            "is_active": given.get("is_active", True),
            "access_ends_at": given["last_day"] and start_of(given["last_day"], plus_days=1),
        }


def standing_from(details: dict[str, Any]) -> dict[str, Any]:
    ends_at = details["access_ends_at"]
    return details | {"access_ends_at": ends_at and datetime.fromisoformat(ends_at)}


class InvitationForm(StandingForm, RequestForm):
    def details(self) -> dict[str, Any]:
        return {"after": plain_json(self.standing())}


class PersonChangeForm(StandingForm, RequestForm):
    subject = forms.ModelChoiceField(Person.objects.all(), widget=forms.HiddenInput)
    is_active = forms.BooleanField(label="Active", required=False)

    field_order = ["subject"]  # The address is checked against everyone but them.

    def start_from(self, query: dict[str, Any]) -> dict[str, Any]:
        pk = query.get("person", "")
        person = Person.objects.filter(pk=pk).first() if pk.isdecimal() and len(pk) < 10 else None
        return self.initial_for(person) | {"subject": person.pk} if person else {}

    def clean_subject(self) -> Person:
        self.person = self.cleaned_data["subject"]
        return self.cleaned_data["subject"]

    def clean(self) -> None:
        if not self.errors and self.details()["before"] == self.details()["after"]:
            self.add_error(None, "Nothing has been changed.")

    def details(self) -> dict[str, Any]:
        person = self.cleaned_data["subject"]
        return plain_json(
            {"person": person.pk, "before": standing_of(person), "after": self.standing()}
        )


class FactorResetForm(RequestForm):
    person = forms.ModelChoiceField(
        Person.objects.filter(is_active=True).exclude(joined_at=None),
        label="Whose",
        empty_label="Choose…",
        help_text="See them in person or ring their registered number first.",
    )

    def details(self) -> dict[str, Any]:
        person = self.cleaned_data["person"]
        return {"person": person.pk, "name": person.name}


class DelegationForm(RequestForm):
    approver = forms.ModelChoiceField(
        Person.objects.filter(is_active=True), label="Who is away", empty_label="Choose…"
    )
    delegate = forms.ModelChoiceField(
        Person.objects.filter(is_active=True), label="Who stands in", empty_label="Choose…"
    )
    first_day = DateField(label="From", initial=timezone.localdate)
    last_day = DateField(label="To")

    LONGEST = timedelta(days=90)

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        if not given["approver"].has_any([Role.APPROVER]):
            self.add_error("approver", "Only an approver has approvals to delegate.")
        elif given["approver"] == given["delegate"]:
            self.add_error("delegate", "Choose somebody else.")
        elif not given["delegate"].has_any([Role.FINANCE, Role.APPROVER]):
            self.add_error("delegate", "Only finance staff and approvers can stand in.")
        elif given["last_day"] < max(given["first_day"], timezone.localdate()):
            self.add_error("last_day", "This cannot be before today, or before the first day.")
        elif given["last_day"] - given["first_day"] > self.LONGEST:
            self.add_error("last_day", "A delegation lasts 90 days at most.")

    def details(self) -> dict[str, Any]:
        given = self.cleaned_data
        people = {role: given[role].pk for role in ("approver", "delegate")}
        names = {f"{role}_name": given[role].name for role in people}
        return people | names | {day: given[day].isoformat() for day in ("first_day", "last_day")}


class PasswordForm(forms.Form):
    password = forms.CharField(
        label="Choose a password",
        max_length=500,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 12 characters, such as a few unrelated words. "
        "You will add a second factor next.",
    )

    def __init__(self, *args: Any, person: Person | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.person = person

    def clean_password(self) -> str:
        password = self.cleaned_data.pop("password")
        # The first administrator is known only by what the fields above say.
        person = self.person or Person(name=" ".join(map(str, self.cleaned_data.values())))
        validate_password(password, person)
        return password


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100)
    scopes = forms.MultipleChoiceField(
        label="It may", choices=Scope, widget=forms.CheckboxSelectMultiple
    )
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=365, initial=90)
