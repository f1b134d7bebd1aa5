"""A request as WSGI gives it, a response, and the status of each error."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qs

from secondbrain.core import limits
from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError
from secondbrain.server.mcp import rpc
from secondbrain.server.mcp.rpc import Json

JSON = "application/json"
EVENTS = "text/event-stream"
STATUS_OF = {
    "usage": 400,
    "invalid": 400,
    "ambiguous": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "exists": 409,
    "changed": 409,
    "refused": 409,
    "too_large": 413,
    "remote": 502,
    "busy": 503,
}
_MAX_PARAMETERS = 200


class HttpError(Exception):
    """An error that exists only over HTTP, with its status and headers."""

    def __init__(self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.headers = dict(headers or {})


class UnauthorizedError(BrainError):
    """The request has no API key, or one that is unknown or revoked."""

    code = "unauthorized"

    def __init__(self, cause: str = "This key is unknown or revoked.") -> None:
        super().__init__(f"{cause} Make one with: {advise('keys add')}")


class Response(NamedTuple):
    """An HTTP response. A `body` that is not bytes is streamed."""

    status: int
    body: bytes | Iterable[bytes] = b""
    content_type: str = JSON
    headers: Mapping[str, str] = {}


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(status, rpc.encode(value), JSON, headers or {})


def too_large_error() -> HttpError:
    return HttpError(413, "too_large", str(rpc.too_large_error()))


def _decode_wsgi(wsgi_text: str) -> str:
    """Decode text from WSGI, which passes bytes as Latin-1, as UTF-8."""
    return wsgi_text.encode("latin-1", "replace").decode(errors="replace")


class Request:
    """An HTTP request, read from its WSGI environment."""

    def __init__(self, environ: dict[str, Any]) -> None:
        self.environ = environ
        self.method: str = environ["REQUEST_METHOD"]
        self.path = _decode_wsgi(environ.get("PATH_INFO") or "/")

    def header(self, name: str) -> str:
        return _decode_wsgi(self.environ.get(f"HTTP_{name.upper().replace('-', '_')}", "")).strip()

    def allow(self, *methods: str) -> None:
        """Raise a 405 error unless the request uses one of these methods. HEAD goes with GET."""
        if self.method not in methods and not (self.method == "HEAD" and "GET" in methods):
            raise HttpError(405, "usage", f"Use {' or '.join(methods)} here.", {"Allow": ", ".join(methods)})

    def query(self) -> Json:
        """Parse the query string. A parameter that is repeated becomes a list."""
        try:
            found = parse_qs(_decode_wsgi(self.environ.get("QUERY_STRING", "")), True, max_num_fields=_MAX_PARAMETERS)
        except ValueError:
            raise HttpError(400, "usage", f"There are over {_MAX_PARAMETERS} parameters. Send fewer.") from None
        return {name: values if len(values) > 1 else values[0] for name, values in found.items()}

    def body(self) -> bytes:
        """Read the body. One that is too large, too slow or cut short is refused."""
        stated = self.environ.get("CONTENT_LENGTH") or ""
        if stated and not (stated.isascii() and stated.isdecimal() and len(stated) < 20):
            raise HttpError(400, "usage", "Content-Length is no number of bytes. Mend it.")
        if int(stated or 0) > limits.MESSAGE_BYTES:
            raise too_large_error()
        size = int(stated or 0)
        if not stated and self.environ.get(
            "wsgi.input_terminated"
        ):  # chunked: one byte more shows that it is too large
            size = limits.MESSAGE_BYTES + 1
        try:
            data: bytes = self.environ["wsgi.input"].read(size)
        except TimeoutError:
            raise HttpError(408, "timeout", "The request came too slowly. Send it again.") from None
        except OSError:
            raise HttpError(400, "usage", "The request's body is malformed or cut short. Send it again.") from None
        if len(data) > limits.MESSAGE_BYTES:
            raise too_large_error()
        if stated and len(data) < size:
            raise HttpError(400, "usage", "The request's body is cut short. Send it again.")
        return data

    def json(self) -> Json:
        """Read the body as a JSON object. An empty body is an empty object."""
        try:
            value = rpc.decode(self.body().strip() or b"{}")
        except rpc.RpcError as error:
            raise HttpError(400, "usage", f"{error} Send a JSON object.") from None
        if not isinstance(value, dict):
            raise HttpError(400, "usage", "The body is JSON, but no object. Send a JSON object.")
        return value
