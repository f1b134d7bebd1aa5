"""Over HTTP, a write belongs to its key, its client and its session."""

import json

import pytest

from http_client import STATELESS

INFO = {"name": "host", "version": "1"}


def rest(client):
    return lambda command, **arguments: client.post(f"/api/{command}", **arguments).json


def over_mcp(client, headers, extra):
    def call(command, **arguments):
        params = {"name": f"brain_{command}", "arguments": arguments} | extra
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        reply = client.send("POST", "/mcp", message, headers | {"Mcp-Name": params["name"]})
        return json.loads(reply.json["result"]["content"][0]["text"])

    return call


def in_session(client):
    greeting = client.rpc("initialize", protocolVersion="2025-11-25", clientInfo=INFO)
    return over_mcp(client, {"Mcp-Session-Id": greeting.headers["Mcp-Session-Id"]}, {})


def stateless(client):
    meta = {"protocolVersion": STATELESS, "clientCapabilities": {}, "clientInfo": INFO}
    headers = {"MCP-Protocol-Version": STATELESS, "Mcp-Method": "tools/call"}
    return over_mcp(client, headers, {"_meta": {f"io.modelcontextprotocol/{key}": meta[key] for key in meta}})


def test_each_session_undoes_only_its_own_write(owner):
    first, second = in_session(owner), in_session(owner)
    first("add", title="First", content="one")
    second("add", title="Second", content="two")
    assert first("undo")["paths"] == ["First.md"]
    assert first("undo")["error"]["code"] == "not_found"
    assert second("undo")["paths"] == ["Second.md"]


@pytest.mark.parametrize(
    "connect", [stateless, lambda client: over_mcp(client, {}, {}), rest], ids=["stateless", "no id", "REST"]
)
def test_clients_that_cannot_be_told_apart_undo_only_by_commit(client_for, connect):
    key = client_for()
    first, second = connect(key), connect(key)
    mine = first("add", title="First", content="one")["commit"]
    theirs = second("add", title="Second", content="two")["commit"]
    error = first("undo")["error"]
    assert (error["code"], theirs in error["message"]) == ("refused", True)
    assert connect(client_for())("undo")["error"]["code"] == "not_found"
    assert first("undo", commit=mine)["paths"] == ["First.md"]
    assert key.get("/api/notes/Second").json["content"] == "two"


def test_a_client_with_no_session_is_asked_to_name_the_commit(owner):
    def required(headers):
        reply = owner.send("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}, headers)
        (undo,) = [tool for tool in reply.json["result"]["tools"] if tool["name"] == "brain_undo"]
        return undo["inputSchema"].get("required")

    session = owner.rpc("initialize", clientInfo=INFO).headers["Mcp-Session-Id"]
    assert (required({}), required({"Mcp-Session-Id": session})) == (["commit"], None)
