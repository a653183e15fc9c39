"""Choosing a password, and resetting one."""

import re

from allauth.account.forms import ResetPasswordForm
from django.core.exceptions import ValidationError

from governance.company.models import Company
from governance.people.models import Person
from governance.people.rules import Role


class HardToGuess:
    """Few of Django's common passwords are long enough to matter, and “Harbourlight2027!” is in
    no list. zxcvbn sees through such patterns, and calls nobody.
    """

    def validate(self, password: str, user: Person | None = None) -> None:
        from zxcvbn import zxcvbn  # Here, so that no command waits for its lists to load.

        names = ["Countersign", *Role.values, *Company.objects.values_list("name", flat=True)]
        names += [user.name, user.email] if user else []
        words = re.findall(r"\w+", " ".join(names))
        # It takes 72 characters at most, and its best score means ten billion guesses.
        if zxcvbn(password[:72], words)["score"] < 4:
            raise ValidationError(f"This password is easy to guess. {self.get_help_text()}")

    def get_help_text(self) -> str:
        return "Use a few unrelated words, and leave out your own name and the company’s."


class ResetForm(ResetPasswordForm):
    """A reset must not stand in for an invitation that has expired or been withdrawn."""

    def clean_email(self) -> str:
        email: str = super().clean_email()
        self.users: list = [person for person in self.users if person.joined_at]
        return email
