"""The Celery app. The broker only nudges: jobs and mail wait in the database until done."""

import ssl
import warnings
from functools import partial
from typing import Any

from celery import Celery
from celery.exceptions import SecurityWarning
from django.conf import settings

from governance.operations.outages import REDIS_TIMEOUTS, Breaker

# Its warning about running as root is about pickled messages, and these workers accept only JSON.
warnings.filterwarnings("ignore", category=SecurityWarning)


class Nudger(Celery):
    """A message that cannot be sent at once is dropped. A sweep sends it again."""

    _broker = Breaker("the broker", Exception)  # Each transport has errors of its own.

    def send_task(self, *args: Any, **kwargs: Any) -> Any:
        return self._broker.attempt(partial(super().send_task, *args, **kwargs))


def _tls_options(url: str) -> dict[str, Any] | None:
    """Left alone, Celery accepts any certificate. Options in the URL take the place of these."""
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED} if url.startswith("rediss:") else None


app = Nudger("countersign", include=["governance.jobs.tasks"])
app.set_default()
app.add_defaults(
    lambda: {
        "broker_url": settings.CELERY_BROKER_URL,
        "broker_use_ssl": _tls_options(settings.CELERY_BROKER_URL),
        "broker_transport_options": (
            REDIS_TIMEOUTS | {"max_retries": 0} if settings.REDIS_URL else {}
        ),
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "task_default_queue": "default",
        "task_ignore_result": True,
        "task_publish_retry": False,
        "worker_prefetch_multiplier": 1,
        "worker_enable_remote_control": False,
        "worker_hijack_root_logger": False,
        "beat_schedule": {
            "sweep": {
                "task": "governance.jobs.tasks.sweep",
                "schedule": 30,
                "options": {"expires": 600},
            }
        },
    }
)
