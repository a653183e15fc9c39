"""Settings come from COUNTERSIGN_* variables; docs/operations.md lists them."""

from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.utils.csp import CSP

import countersign.celery  # noqa: F401  (Makes it the app that tasks are sent through.)
from countersign import environment as env
from countersign.home import DATABASE_FILE, home_folder, secret

django_stubs_ext.monkeypatch()  # Lets annotations such as ModelChoiceField[Person] run.
env.refuse_misspellings()

# --- This installation

HOME = home_folder()
SECRET_KEY = secret(HOME, "sessions")
SIGNING_KEY = secret(HOME, "signing")
ENCRYPTION_KEY = secret(HOME, "encryption")
SETUP_SECRET = secret(HOME, "setup")  # In the link that begins set-up, and useless after that.
#: What a backup carries.
KEYS = {
    "sessions": "SECRET_KEY",
    "signing": "SIGNING_KEY",
    "encryption": "ENCRYPTION_KEY",
    "setup": "SETUP_SECRET",
}
DEBUG = False

BASE_URL = env.site_url()
OVER_HTTPS = BASE_URL.startswith("https://")
ALLOWED_HOSTS = [urlsplit(BASE_URL).hostname, "localhost", "127.0.0.1"]
CSRF_TRUSTED_ORIGINS = [BASE_URL]
# Countersign speaks no TLS itself, so HTTPS means a proxy, whose address is not the client's.
ALLAUTH_TRUSTED_PROXY_COUNT = int(
    env.matching("PROXIES", "[0-9]", "the number of proxies", "1" if OVER_HTTPS else "0")
)

DATABASE_URL = env.url(
    "DATABASE_URL", ["postgres", "postgresql"], like="postgres://user:password@host/name"
)
DATABASES = {"default": environ.Env.db_url_config(DATABASE_URL or "sqlite://")}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASE_URL:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
else:
    DATABASES["default"]["NAME"] = HOME / DATABASE_FILE
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that later wants to write fails at once instead of waiting.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        # Or what retention erases stays readable in the file's free pages.
        "PRAGMA secure_delete=ON",
    }

REDIS_URL = env.url("REDIS_URL", ["redis", "rediss"], like="redis://:password@host:6379/0")
EMBEDDED_BROKER = None if REDIS_URL else HOME / "broker.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{EMBEDDED_BROKER}"
CACHES = {"default": {"BACKEND": "governance.operations.cache.JsonCache"}}

MEDIA_ROOT = HOME / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
STORAGES: dict[str, dict] = {
    "default": {"BACKEND": "governance.operations.disk.Disk"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if S3_URL := env.url("S3_URL", ["s3"], like="s3://bucket/folder"):
    STORAGES["default"] = {
        "BACKEND": "governance.operations.bucket.Bucket",
        "OPTIONS": {
            "bucket_name": urlsplit(S3_URL).hostname,
            "location": urlsplit(S3_URL).path.strip("/"),
            "endpoint_url": env.url("S3_ENDPOINT", ["http", "https"], like="https://host") or None,
        },
    }
elif env.text("S3_ENDPOINT"):
    env.required("S3_URL", by="S3_ENDPOINT")

CLAMAV_URL = env.url("CLAMAV_URL", ["tcp"], like="tcp://host:3310")

MAIL_URL = env.url(
    "MAIL_URL", ["smtp", "smtp+tls", "smtp+ssl"], like="smtp+tls://user:password@host:587"
)
MAIL_FOLDER = None if MAIL_URL else HOME / "mail"
MAILERS: dict[str, dict] = {}
if MAIL_URL:
    _mail = environ.Env.email_url_config(MAIL_URL)
    MAILERS["default"] = {
        "BACKEND": "django.core.mail.backends.smtp.EmailBackend",
        "OPTIONS": {
            "host": _mail["EMAIL_HOST"],
            "port": _mail["EMAIL_PORT"],
            "username": _mail["EMAIL_HOST_USER"],
            "password": _mail["EMAIL_HOST_PASSWORD"],
            "use_tls": _mail.get("EMAIL_USE_TLS"),
            "use_ssl": _mail.get("EMAIL_USE_SSL"),
            "timeout": 20,
        },
    }
else:
    MAILERS["default"] = {
        "BACKEND": "django.core.mail.backends.filebased.EmailBackend",
        "OPTIONS": {"file_path": MAIL_FOLDER},
    }
DEFAULT_FROM_EMAIL = env.matching(
    "MAIL_FROM", ".+@.+", "an e-mail address", f"Countersign <no-reply@{ALLOWED_HOSTS[0]}>"
)

# Webhooks go only to these hosts, so that nobody can aim one at the internal network.
WEBHOOK_HOSTS = env.text("WEBHOOK_HOSTS").replace(",", " ").split()

API_RATE = env.rate("API_RATE", "600/minute")
UPLOAD_RATE = env.rate("UPLOAD_RATE", "60/minute")
METRICS_TOKEN = env.matching("METRICS_TOKEN", r"\S{16,}", "16 characters or more")
LOG_LEVEL = env.matching("LOG_LEVEL", "(?i)info|warning", "info or warning", "warning").upper()

# The detection engine reads these itself, in a worker, where a mistake would show much later.
env.require_folder("MODELS")
env.matching("THREADS", "[1-9][0-9]{0,2}", "a number of threads")

# --- What the product is made of

# In the order of their links in the menu.
TOPICS = [
    "governance.web",
    "detection.dashboard",
    "governance.requests",
    "governance.payments",
    "verification.callbacks",
    "verification.recordings",
    "detection.provenance",
    "verification.reviews",
    "governance.incidents",
    "governance.batches",
    "governance.banking",
    "governance.statements",
    "governance.payees",
    "governance.numbers",
    "governance.people",
    "governance.passkeys",
    "governance.policy",
    "governance.company",
    "governance.webhooks",
    "governance.awareness",
    "detection.scoring",
    "detection.domains",
    "detection.registry",
    "detection.drift",
    "detection.threats",
    "governance.controls",
    "governance.recertification",
    "governance.evidence",
    "governance.ledger",
    "verification.privacy",
    "governance.jobs",
    "governance.notices",
    "governance.operations",
]

REQUEST_KINDS = [
    "governance.payments.kinds.Payment",
    "governance.requests.grants.AccessGrant",
    "governance.requests.grants.Disclosure",
    "governance.payees.kinds.NewPayee",
    "governance.payees.kinds.AccountChange",
    "governance.numbers.kinds.NumberChange",
    "governance.people.kinds.Invitation",
    "governance.people.kinds.PersonChange",
    "governance.people.kinds.FactorReset",
    "governance.people.kinds.Delegation",
    "governance.company.kinds.NewPayingAccount",
    "governance.batches.kinds.PayeeImport",
    "governance.statements.kinds.Explanation",
    "governance.statements.kinds.StandingRule",
    "governance.policy.kinds.PolicyChange",
    "governance.policy.kinds.RatesChange",
    "governance.webhooks.kinds.WebhookChange",
    "detection.registry.kinds.ModelActivation",
    "verification.privacy.kinds.RetentionChange",
]

# Each app may import only the ones below it, so these reach upward by name.
ATTACH_RECORDING = "verification.recordings.actions.attach"
ABOUT_RECORDING = "verification.recordings.forms.AboutRecordingForm"
SCORE_RECORDING = "detection.scoring.jobs.score"
PREVIEW_RECORDING = "detection.scoring.jobs.make_preview"

# --- Django

INSTALLED_APPS = [
    *TOPICS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",  # Even when unused, so that every installation has the same tables.
    "allauth.usersessions",
    "django_filters",
    "django_htmx",
    "django_tables2",
    "drf_spectacular",
    "rest_framework",
    "simple_history",
]

MIDDLEWARE = [
    "governance.operations.middleware.observe",
    "governance.web.middleware.admit_probes",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "governance.web.middleware.refuse_oversized",
    "governance.web.middleware.limit_uploads",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "governance.web.middleware.page_defaults",
    "governance.web.middleware.follow_readers_conventions",
    "governance.people.middleware.end_old_sessions",
    "governance.people.middleware.require_second_factor",
]

ROOT_URLCONF = "countersign.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en-gb"
FORMAT_MODULE_PATH = "governance.web.formats"
FORM_RENDERER = "governance.web.forms.Renderer"
DJANGO_TABLES2_TEMPLATE = "web/table.html"
FILTERS_EMPTY_CHOICE_LABEL = "Any"
DATA_UPLOAD_MAX_NUMBER_FILES = 50
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000  # A payment of 200 lines.

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Serves from the installed package; there is nothing to collect.

CONTEXT_PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "governance.web.context.frame",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": CONTEXT_PROCESSORS,
            "builtins": ["governance.web.filters"],
        },
    }
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "governance.operations.logs.JsonFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "countersign.events": {"level": "INFO"},
        "countersign.http": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "governance.people": {"level": "INFO"},
        "gunicorn.error": {"handlers": [], "propagate": True},  # Its own handler hides nothing.
    },
}

# --- Sign-in and the browser's defences

AUTH_USER_MODEL = "people.Person"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 12},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "governance.people.passwords.HardToGuess"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "inbox"
SESSION_COOKIE_AGE = 12 * 3600
PASSWORD_RESET_TIMEOUT = 3600

ACCOUNT_ADAPTER = "governance.people.adapters.AccountAdapter"
ACCOUNT_EMAIL_NOTIFICATIONS = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = "Countersign: "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"  # Only an invitation gets anybody in.
ACCOUNT_FORMS = {"reset_password": "governance.people.passwords.ResetForm"}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_REAUTHENTICATION_METHODS = ["mfa"]
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
MFA_ADAPTER = "governance.people.adapters.SecondFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_SUPPORTED_TYPES = ["totp", "webauthn"]
MFA_TOTP_ISSUER = "Countersign"
MFA_TOTP_TOLERANCE = 1

if OIDC_ISSUER := env.secure_url("OIDC_ISSUER", like="https://login.example.com"):
    INSTALLED_APPS.append("allauth.socialaccount.providers.openid_connect")
    SOCIALACCOUNT_ADAPTER = "governance.people.single_sign_on.SingleSignOnAdapter"
    SOCIALACCOUNT_PROVIDERS = {
        "openid_connect": {
            "APP": {
                "provider_id": "sso",
                "name": env.text("OIDC_NAME", "single sign-on"),
                "client_id": env.required("OIDC_CLIENT_ID", by="OIDC_ISSUER"),
                "secret": env.required("OIDC_CLIENT_SECRET", by="OIDC_ISSUER"),
                "settings": {"server_url": OIDC_ISSUER, "oauth_pkce_enabled": True},
            }
        }
    }
elif env.text("OIDC_CLIENT_ID"):
    env.required("OIDC_ISSUER", by="OIDC_CLIENT_ID")

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],  # The enrolment QR code is a data URL.
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
    "object-src": [CSP.NONE],
}
CSRF_COOKIE_HTTPONLY = True
if OVER_HTTPS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # With this prefix, browsers let no sibling host set them.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "__Host-session", "__Host-csrf"
    MESSAGE_STORAGE = "governance.web.messages.HostOnlyStorage"
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(BASE_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]  # Probes do not pass the proxy.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

# --- API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["governance.people.api.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["governance.people.api.HasScope"],
    "DEFAULT_THROTTLE_CLASSES": ["governance.operations.rates.TokenThrottle"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "governance.web.api.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "governance.web.api.exception_handler",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Countersign",
    "DESCRIPTION": "Tokens submit, attach and read. Only people approve, call back and review.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
}
