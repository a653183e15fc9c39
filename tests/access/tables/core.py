from allauth.usersessions.models import UserSession
from django.conf import settings
from django.core.files.base import ContentFile

from governance.files import store
from governance.ledger.actions import action
from governance.people.actions import invite, issue_token
from governance.people.models import Person
from verification.recordings.actions import record_preview
from verification.reviews.reports import report

ALL = "FASUD"


def table(stage):
    payment = stage.invoice("50000", stage.stranger)
    one = payment.pk
    recording = stage.attach(payment)
    record_preview(
        recording.pk, key=store(ContentFile(b"x"), "previews").key, content_type="audio/ogg"
    )
    newcomer = Person.objects.create(name="New", email="new@example.com", roles=["finance"])
    secret = action(invite)(newcomer).split("/")[-2]
    issue_token(actor=stage.clerk, name="ERP", scopes=["read"], days=1)
    felt_wrong = report(actor=stage.clerk).pk
    elsewhere = UserSession.objects.create(user=stage.clerk, ip="192.0.2.1", session_key="other")
    somebody = stage.second_clerk.pk
    return {
        "health": ("*", "GET"),
        "schema": ("*", "GET"),
        "join": ("*", "GET", secret),
        "found": ("*", "GET", settings.SETUP_SECRET),
        "inbox": (ALL, "GET"),
        # Requests
        "requests": (ALL, "GET"),
        "request": ("FASU", "GET", one),
        "request-document": ("FASU", "GET", one, payment.documents.get().pk),
        "request-choose": ("FASD", "GET"),
        "request-new": ("F", "GET", "payment"),
        "request-edit": ("F", "GET", one),
        "request-submit": ("FAS", "POST", one),
        "request-add-documents": ("FAS", "POST", one),
        "request-approve": ("FAS", "POST", one),
        "request-turn-down": ("FAS", "POST", one),
        "request-cancel": ("FAS", "POST", one),
        "request-release": ("FS", "POST", one),
        "request-bank-reference": ("F", "POST", one),
        "request-comment": ("FAS", "POST", one),
        "request-report": ("FASU", "POST", one),
        # Verification
        "callbacks": ("FASU", "GET"),
        "callback": ("FA", "GET", one, stage.stranger.contact.key),
        "recording-attach": ("FAS", "POST", one),
        "recording": ("FASU", "GET", one, recording.pk),
        "recording-play": ("FASU", "GET", one, recording.pk),
        "reviews": ("SU", "GET"),
        "review-claim": ("S", "POST", one),
        "review-decide": ("S", "POST", one),
        "report": (ALL, "POST"),
        "report-detail": ("FSU", "GET", felt_wrong),
        "report-close": ("S", "POST", felt_wrong),
        # Records
        "payees": ("FASU", "GET"),
        "payee": ("FASU", "GET", stage.supplier.pk),
        "people": (ALL, "GET"),
        "person": (ALL, "GET", somebody),
        "person-suspend": ("SD", "POST", somebody),
        "person-sign-out": ("SD", "POST", somebody),
        "person-invite": ("D", "POST", newcomer.pk),
        "recovery-stop": ("FASD", "POST", 1),
        "account": (ALL, "GET"),
        "enrol": (ALL, "GET"),
        "sign-out-everywhere": (ALL, "POST"),
        "session-end": ("F", "POST", elsewhere.pk),
        "token-new": (ALL, "GET"),
        "token-revoke": ("F", "POST", stage.clerk.tokens.last().pk),
        "policy": (ALL, "GET"),
        "company": (ALL, "GET"),
        "setup": (ALL, "GET"),
        "setup-add-person": ("D", "GET"),
        "setup-person": ("D", "GET", somebody),
        "setup-link": ("D", "POST", somebody),
        "setup-add-account": ("D", "GET"),
        "setup-remove-account": ("D", "POST", stage.paying_account.pk),
        "setup-mail": ("D", "POST"),
        "setup-confirm": ("FAS", "POST"),
        "ledger": ("SU", "GET"),
        "ledger-export": ("SU", "GET"),
        # API
        "api:requests": (ALL, "GET"),
        "api:request": ("FASU", "GET", one),
        "api:timeline": ("FASU", "GET", one),
        "api:submit": ("FAS", "POST", one),
        "api:documents": ("FAS", "POST", one),
        "api:recordings": ("FAS", "POST", one),
        "api:payments": ("F", "POST"),
        "api:access-grants": ("FS", "POST"),
        "api:disclosures": ("FS", "POST"),
        "api:payees": ("FASU", "GET"),
        "api:paying-accounts": ("FASU", "GET"),
        "api:instructors": ("FASU", "GET"),
    }
