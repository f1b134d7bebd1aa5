"""An input is what a client sends to the MCP server, which has a real brain. Each input finds that brain as new."""

import io
import json
import shutil
from types import SimpleNamespace

from campaign.fuzz_targets import small_brain
from campaign.fuzz_targets.mutation import json_lines
from secondbrain.server.mcp import protocol, rpc, stdio
from secondbrain.server.mcp.tools import TOOLS

PARSER = [
    "server/mcp/rpc.py",
    "server/mcp/protocol.py",
    "server/mcp/calls.py",
    "server/mcp/resources.py",
    "server/mcp/prompts.py",
]
WORDS = [
    *TOOLS,
    *protocol.HANDSHAKE_REVISIONS,
    *("Atlas", "Ada", "Diary", "ab12", "Storage", "private", "../", "/", ".", "\\", ".md", "[[", "]]", "#", "=", ","),
    *("\n", "\r", "---\n", "\u2028", "\ufeff", "é", "İ", "%00", "%2F", "?offset=", "NaN", "1e999", "[", '{"a":', " "),
    *("last week", "0001-01-01", "9999-12-31", "tags=", "sb_id=", "sb_relations=", "title=", "index", "CON", "x" * 60),
]
_CALLS = [
    ("search", {"query": "atlas", "project": ".", "tag": ["db"], "since": "2020-01-01", "limit": 2, "offset": 0}),
    ("context", {"query": "sqlite", "max_chars": 500, "min_score": 0.1, "private": False, "as_of": "today"}),
    ("show", {"ref": "Atlas", "section": "Why", "offset": 1, "max_chars": 9}),
    ("history_search", {"query": "atlas", "exact": True}),
    ("list", {"sort": "title", "type": "Person", "status": "active", "min_valence": 0.1, "deleted": False}),
    ("related", {"ref": "Ada", "depth": 2}),
    ("add", {"title": "New", "content": "See [[Ada]]", "tags": ["a"], "collection": "Work", "supersedes": "Old"}),
    ("add", {"title": "Mood", "subject": "Ada", "valid_from": "2026-01-01", "affect": {}, "set": {"due": "soon"}}),
    ("update", {"ref": "Ada", "title": "Lovelace", "add_tags": ["b"], "remove_tags": ["c"], "content": "Text"}),
    ("update", {"ref": "Atlas", "append": "More", "section": "Why"}),
    ("relate", {"source": "Atlas", "target": "Ada", "type": "part_of", "strength": 0.5}),
    ("stats", {}),
    ("discover_tools", {"query": "tar"}),
]
_META = {"protocolVersion": protocol.STATELESS_REVISIONS[0], "clientCapabilities": {}, "clientInfo": {"name": "a"}}


def _request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def _call(tool, arguments):
    return _request("tools/call", name=f"brain_{tool}", arguments=arguments)


def seeds(_):
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in _META.items()}
    greeting = _request("initialize", protocolVersion="2025-03-26", clientInfo={"name": "a", "version": "1"})
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
    return [
        *(json_lines(_call(*call)) for call in _CALLS),
        json_lines(_call("delete", {"ref": "Ada", "hard": True}), _call("undo", {})),
        json_lines(greeting, cancel, [_request("ping"), _request("tools/list")]) + b'{"id": 7, "method": \n',
        json_lines(_request("server/discover", _meta=meta), _request("resources/templates/list", _meta=meta)),
        json_lines(_request("resources/list", cursor="1"), _request("resources/read", uri="brain://note/Ada?offset=2")),
        json_lines(_request("prompts/list"), _request("prompts/get", name="ask", arguments={"input": "atlas"})),
    ]


class _Session(protocol.Session):
    def _log_fault(self, error):
        raise error


def checker(home):
    vault = small_brain.fill(home / "vault")

    def check(data):
        session, replies = _Session(str(vault), None, str(home)), []
        try:
            for message in stdio._read_messages(io.BytesIO(data), SimpleNamespace(send=replies.append)):
                protocol.get_cancelled_id(message)
                protocol.may_take_long(message)
                replies += _answered(message, session.handle(message))
        finally:
            if (vault / ".secondbrain").exists():
                shutil.rmtree(vault)
                small_brain.fill(vault)
        for reply in replies:
            _check_reply(reply)
        if b"private" not in data and b"brain_search" in data and data.count(b"brain_") == 1:
            assert "dream of" not in str(replies)
        return any("result" in reply and not reply["result"].get("isError") for reply in replies)

    return check


def _answered(message, reply):
    """Each request with an id has its one reply, in order."""
    requests = message if isinstance(message, list) else [message]
    replies = reply if isinstance(reply, list) else [reply] if reply else []
    due = [one["id"] for one in requests if rpc.get_id(one) is not None and "method" in one]
    answered = iter(one["id"] for one in replies)
    assert len(requests) > 1000 or all(request_id in answered for request_id in due)
    assert len(replies) <= max(len(requests), 1)
    return replies


def _check_reply(reply):
    [line] = rpc.encode(reply).decode().splitlines()
    sent = rpc.decode(line.encode())
    assert sent["jsonrpc"] == "2.0"
    assert sent.keys() in ({"jsonrpc", "id", "result"}, {"jsonrpc", "id", "error"})
    if "error" in sent:
        assert sent["error"]["code"] != rpc.INTERNAL_ERROR, sent
    for block in sent.get("result", {}).get("content", ()):
        assert len(block["text"].encode()) < 8000
        assert json.loads(block["text"]).get("error", {}).get("code") not in ("failed", "storage"), block
