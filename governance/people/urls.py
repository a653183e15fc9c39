from allauth.account import urls as allauth_urls
from django.conf import settings
from django.urls import include, path

from governance.people import account, views

# Left out: signing up and changing one's own address, which take two other people here.
_FROM_ALLAUTH = {
    "account_login",
    "account_logout",
    "account_inactive",
    "account_change_password",
    "account_set_password",
    "account_reset_password",
    "account_reset_password_done",
    "account_reset_password_from_key",
    "account_reset_password_from_key_done",
}

urlpatterns = [
    path("people/", views.people, name="people"),
    path("people/<int:person_id>/", views.detail, name="person"),
    path("people/<int:person_id>/suspend/", views.suspend, name="person-suspend"),
    path("people/<int:person_id>/sign-out/", views.sign_out, name="person-sign-out"),
    path("people/<int:person_id>/invite/", views.resend_invitation, name="person-invite"),
    path("people/recoveries/<int:recovery_id>/stop/", views.stop_recovery, name="recovery-stop"),
    path("join/<slug:secret>/", account.join, name="join"),
    path("account/", account.account, name="account"),
    path("account/enrol/", account.enrol, name="enrol"),
    path("account/sign-out-everywhere/", account.sign_out_everywhere, name="sign-out-everywhere"),
    path("account/sessions/<int:session_id>/end/", account.end_session, name="session-end"),
    path("account/tokens/", account.new_token, name="token-new"),
    path("account/tokens/<int:token_id>/revoke/", account.revoke_token, name="token-revoke"),
    path(
        "account/", include([url for url in allauth_urls.urlpatterns if url.name in _FROM_ALLAUTH])
    ),
    path("account/factors/", include("allauth.mfa.urls")),
]
if settings.OIDC_ISSUER:
    urlpatterns.append(path("account/sso/", include("governance.people.single_sign_on")))
