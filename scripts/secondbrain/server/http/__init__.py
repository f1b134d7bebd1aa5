"""Serve the brain over HTTP: a WSGI application, and a server to run it."""
