"""The entry point for a WSGI server: `gunicorn secondbrain.server.wsgi:application`."""

from .http.app import Application

application = Application()
