import json

import pytest

from agents.in_process import cli, cli_json
from secondbrain import Brain, InvalidError, StorageError
from support import cli as cli_process
from support import paths, tree, write

SCHEMA = {"type": "object", "properties": {"repo": {"type": "string", "description": "The repository"}}}
PULL = {"name": "createPullRequest", "description": "Open a pull request.", "inputSchema": SCHEMA}
ISSUES = {"name": "list_issues", "description": "List the bugs that people filed.", "inputSchema": {"type": "object"}}
REPLY = {"jsonrpc": "2.0", "id": 2, "result": {"tools": [PULL]}}


@pytest.fixture
def index(brain, tmp_path):
    def index(value, name="github.json", **options):
        text = value if isinstance(value, str | bytes) else json.dumps(value)
        return brain.toolshed_index(write(tmp_path, name, text), **options)

    return index


def names(page):
    return [tool.name for tool in page.results]


@pytest.mark.parametrize(
    ("value", "server"),
    [
        ([PULL], "github"),
        (PULL, "github"),
        ({"tools": [PULL]}, "github"),
        (REPLY, "github"),
        ('{"jsonrpc":"2.0","id":1,"result":{"capabilities":{"tools":{}}}}\n' + json.dumps(REPLY), "github"),
        (f"event: message\r\ndata: {json.dumps(REPLY)}\r\n\r\n", "github"),
        (json.dumps([PULL]).encode("utf-16"), "github"),
        (json.dumps([PULL]).encode("utf-8-sig"), "github"),
        ([PULL | {"server": "hub"}], "hub"),
        ({"hub": [PULL], "version": 1}, "hub"),
        ({"mcpServers": {"hub": {"env": {"TOKEN": "hunter2"}, "tools": [PULL]}}}, "hub"),
        ({"name": "My registry", "servers": [{"name": "hub", "tools": [PULL]}]}, "hub"),
        ({"tools": {PULL["name"]: {"description": PULL["description"], "input_schema": SCHEMA}}}, "github"),
        ([{"type": "function", "function": {"name": PULL["name"], "parameters": SCHEMA}}], "github"),
    ],
    ids=lambda value: value if value in ("hub", "github") else "",
)
def test_each_shape_of_file_gives_the_tool(brain, vault, index, value, server):
    assert index(value)[:5] == (1, 0, 0, 0, 0)
    [tool] = brain.toolshed_find("open a pull request").results
    assert (tool.name, tool.server, tool.input_schema) == (PULL["name"], server, SCHEMA)
    assert "hunter2" not in str(tree(vault))


def test_a_schema_survives_exactly_and_its_words_mark_nothing(brain, vault, index):
    text = 'Post to #private, see [[Atlas]].\n```\n---\r\n\0\x85\u2028\ud800 预算 \\ "q" tags: private'
    schema = {"z": [1, 1.0, -0.0, 1e-7, 2**70, "007", "no", None, True, {}], "a": {"$ref": "#/x", text: text}}
    index([{"name": "post", "description": text, "inputSchema": schema, "annotations": {"readOnlyHint": False}}])
    brain.add("Atlas")
    brain.rename("Atlas", "Globe")
    brain.reindex(full=True)
    [tool] = brain.toolshed_find("post").results
    assert json.dumps(tool.input_schema) == json.dumps(schema)
    assert (tool.description, tool.details, tool.flags) == (text, {"annotations": {"readOnlyHint": False}}, [])
    assert (brain.stats().links, brain.stats().warnings) == (0, [])


def test_indexing_again_changes_only_what_changed_and_keeps_the_users_words(brain, vault, index):
    index([PULL, ISSUES])
    brain.append("list_issues (github)", "Good for tickets.")
    brain.update("list_issues (github)", collection="Mine")
    before = tree(vault)
    assert (index([PULL, ISSUES])[:3], tree(vault)) == ((0, 0, 2), before)
    newer = [PULL, ISSUES | {"inputSchema": SCHEMA}]
    assert (index(newer, dry_run=True)[:3], tree(vault)) == ((0, 1, 1), before)
    assert index(newer)[:3] == (0, 1, 1)
    [tool] = brain.toolshed_find("tickets").results
    assert (tool.path, tool.input_schema) == ("Mine/list_issues (github).md", SCHEMA)


def test_only_prune_removes_and_only_from_a_whole_list_of_that_server(brain, index):
    index([PULL, ISSUES])
    index([ISSUES], server="gitlab")
    assert "--prune" in index([PULL]).warnings[0]
    assert index({"tools": [PULL], "nextCursor": "2"}, prune=True).removed == 0
    assert index([PULL, {"description": "no name"}], prune=True)[3:5] == (0, 1)
    assert index([PULL], prune=True).removed == 1
    assert [tool.server for tool in brain.toolshed_find("bugs").results] == ["gitlab"]
    brain.undo()
    assert len(brain.toolshed_find("bugs").results) == 2


def test_two_devices_write_the_same_bytes(vault, index, tmp_path):
    index([PULL])
    (other := tmp_path / "other").mkdir()
    with Brain(other) as second:
        second.toolshed_index(tmp_path / "github.json")
    assert tree(other) == tree(vault) != {}


def test_awkward_names_stay_apart_and_inside_the_toolshed(brain, vault, index):
    odd = ["get", "GET", "a/b", "a:b", "../up", "NUL"]
    tools = [{"name": name, "description": "Fetch."} for name in odd]
    assert index(tools, server="../..").added == index(tools, server="../..").unchanged == 6
    assert sorted(names(brain.toolshed_find("fetch", limit=10))) == sorted(odd)
    assert {path.split("/")[0] for path in tree(vault)} == {"Toolshed"}


def test_tools_stay_out_of_recall_but_a_users_own_tool_does_not(brain, index):
    index([PULL])
    brain.add("Nail puller", "Pull with a request for help.", type="Tool")
    for found in (brain.search("pull request"), brain.context("pull request"), brain.list(), brain.recall()):
        assert paths(found) == ["Nail puller.md"]
    assert len(brain.list(type="tool").results) == 2
    assert names(brain.toolshed_find("pull")) == [PULL["name"]]


def test_the_recall_hook_offers_no_tool_and_no_workflow(tmp_path):
    about = "Zanzibar quokka ledger"
    cli("toolshed", "index", write(tmp_path, "a.json", json.dumps([{"name": "quokka", "description": about}])))
    cli("add", "Quokka flow", about, "--type", "Workflow", "--set", "gather=tasks")
    cli("add", "Quokka fact", about)
    event = {"hook_event_name": "UserPromptSubmit", "prompt": about, "session_id": "1", "cwd": str(tmp_path)}
    offered = cli("hook", "recall", "--host", "claude-code", stdin=json.dumps(event).encode()).stdout
    assert ("Quokka fact" in offered, "Quokka flow" in offered, "Toolshed" in offered) == (True, False, False)


def test_private_archived_and_other_projects_tools_are_left_out(brain, index):
    index([PULL], project="atlas")
    assert names(brain.toolshed_find("pull", project=".")) == []
    brain.update("createPullRequest (github)", add_tags="private")
    assert (names(brain.toolshed_find("pull")), len(brain.toolshed_find("pull", private=True).results)) == ([], 1)
    assert index([PULL]).unchanged == 1
    brain.archive("createPullRequest (github)")
    assert names(brain.toolshed_find("pull", private=True)) == []


def test_the_words_of_every_schema_match_no_tool_and_a_damaged_one_is_named(brain, vault, index):
    index([PULL, ISSUES])
    assert names(brain.toolshed_find("object string")) == []
    assert names(brain.toolshed_find("repository")) == [PULL["name"]]
    path = next(vault.rglob("create*"))
    path.write_text(path.read_text().replace('"name"', "name"))
    assert path.name in brain.toolshed_find("pull").warnings[0]
    assert index([PULL]).updated == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lists no tool"),
        ('{"mcpServers": {"a": {"command": "npx"}}}', "lists no tool"),
        ('[{"name": "a", "inputSchema": "x"}]', "not a JSON object"),
        ('[{"name": "a"},\n]', "not valid JSON.*line"),
        ('[{"name": "a", "inputSchema": {"max": 1e999}}]', "1e999"),
        (b'[{"name": "\xe9"}]', "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(vault, index, text, cause):
    with pytest.raises(InvalidError, match=cause):
        index(text)
    assert tree(vault, state=True) == {}


def test_a_missing_file_is_named(brain):
    with pytest.raises(StorageError, match=r"gone\.json"):
        brain.toolshed_index("gone.json")


def test_the_command_line_reads_standard_input():
    assert "Toolshed is empty" in cli("toolshed", "find", "pull").stderr
    assert "--server" in cli("toolshed", "index", "-").stderr
    assert (
        "1 added" in cli_process("toolshed", "index", "-", "--server", "hub", stdin=json.dumps(REPLY).encode()).stdout
    )
    assert json.dumps(SCHEMA) in cli("toolshed", "find", "open", "a", "pull", "request").stdout
    assert cli_json("toolshed", "find", "pull")["results"][0]["input_schema"] == SCHEMA


def test_one_servers_whole_list_does_not_vouch_for_anothers_first_page(index):
    index({"a": {"tools": [PULL, ISSUES]}})
    first, other = {"tools": [PULL], "nextCursor": "2"}, {"tools": [PULL]}
    assert index({"a": first, "b": other}, prune=True).removed == 0
    assert index([first | {"name": "a"}, other | {"name": "a"}], prune=True).removed == 1
