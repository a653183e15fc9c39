import gc

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

application = get_wsgi_application()
reverse("inbox")  # Loads every view now, so that the first visitor does not wait for it.
gc.freeze()  # Or a page now and then waits while the collector walks all that was just loaded.
