from django.contrib.messages.storage.cookie import CookieStorage
from django.contrib.messages.storage.fallback import FallbackStorage
from django.contrib.messages.storage.session import SessionStorage


class _HostCookie(CookieStorage):
    cookie_name = "__Host-messages"


class HostOnlyStorage(FallbackStorage):
    """Django's own, but for the cookie's name, which has no setting."""

    storage_classes = (_HostCookie, SessionStorage)
