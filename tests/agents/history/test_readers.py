"""Each way in which a host wraps or fakes a user's turn: what the user said is kept as theirs, and nothing else."""

import json
import re

import pytest

from agents.history.samples import HOSTS, ClaudeCode, Cline, Codex, Gemini, OpenCode, notes, said
from secondbrain.agents.history.prompts import extract_search_text

NOTIFICATION = "<task-notification>\n<task-id>b1</task-id>\n<status>completed</status>\n</task-notification>"
QUESTIONS = {"questions": [{"id": "db", "question": "Which database?"}, {"id": "os", "question": "Which system?"}]}
ANSWERED = ["User: Set it up.", "Agent: Which database?", "User: MySQL", "Agent: Which system?", "User: Linux"]


def dialogue():
    speakers = re.findall(r"(?m)^\*\*(User|Agent):\*\*$", "".join(notes().values()))
    return [f"{speaker}: {text}" for speaker, text in zip(speakers, said(), strict=True)]


def around(talk, act):
    """Return what is kept of a turn in the middle of which something happens."""
    talk.user("Set it up.")
    act()
    talk.agent("Done.")
    talk.capture()
    *kept, answer = dialogue()
    assert answer == "Agent: Done."
    return kept


PROMPTS = [
    (NOTIFICATION, ""),
    (f"{NOTIFICATION}\nRead the output file to retrieve the result: /tmp/b1.output", ""),
    ('<teammate-message teammate_id="ada">Tests pass.</teammate-message>', ""),
    ("<bash-input>ls</bash-input>", ""),
    ("<command-name>/model</command-name>\n<command-args>opus</command-args>", ""),
    ("<command-message>review</command-message>\n<command-name>/review</command-name>", ""),
    ("This session is being continued from a previous conversation that ran out of context.", ""),
    ("Implement the following plan:\n\n# Plan\n\nFor details, read the full transcript at: /a/b.jsonl", ""),
    ("<user_shell_command>\n<command>ls</command>\n</user_shell_command>", ""),
    ("I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:", ""),
    ("[TASK RESUMPTION] Please continue where you left off.", ""),
    (
        "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>it</command-args>",
        "/fix it",
    ),
    ("Implement the following plan:\n\nread the full transcript at: x\n\nUser feedback on this plan: Go.", "Go."),
    ("# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\nTidy it.", "Tidy it."),
    ('<user_command slash="team">Split it.</user_command>', "/team Split it."),
    ("<mode_notice>The user switched to act mode.</mode_notice>\nGo on.", "Go on."),
    ("What is a <task-notification> for?", "What is a <task-notification> for?"),
    ("Implement the following plan: add a cache.", "Implement the following plan: add a cache."),
]


@pytest.mark.parametrize(("prompt", "typed"), PROMPTS, ids=lambda text: text[:25])
def test_recall_is_asked_only_what_the_user_typed(prompt, typed):
    assert extract_search_text(prompt) == typed


@pytest.mark.parametrize("host", HOSTS)
def test_only_what_the_user_typed_is_kept(host, clone):
    talk = host(clone)
    for number, (prompt, _) in enumerate(PROMPTS):
        talk.turn(prompt, f"Answer {number}.")
    talk.capture()
    assert [line for line in dialogue() if line.startswith("User")] == [f"User: {text}" for _, text in PROMPTS if text]
    assert len([line for line in dialogue() if line.startswith("Agent")]) == len(PROMPTS)


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"commandMode": "prompt", "prompt": "Use pnpm."}, ["User: Use pnpm."]),
        ({"commandMode": "prompt", "prompt": [{"type": "image"}, {"type": "text", "text": "This."}]}, ["User: This."]),
        ({"commandMode": "task-notification", "prompt": "A task ended."}, []),
        ({"commandMode": "prompt", "prompt": "From a peer.", "origin": {"kind": "peer"}}, []),
        ({"commandMode": "prompt", "prompt": "On a timer.", "isMeta": True}, []),
    ],
)
def test_a_prompt_that_is_typed_during_a_turn_is_kept(fields, kept, clone):
    talk = ClaudeCode(clone)
    assert around(talk, lambda: talk.attach(type="queued_command", **fields)) == ["User: Set it up.", *kept]


def test_claude_code_s_questions_are_kept_with_their_answers(clone):
    talk = ClaudeCode(clone)
    outcome = QUESTIONS | {"answers": {"Which database?": "MySQL", "Which system?": "Linux"}}
    assert around(talk, lambda: talk.tool("AskUserQuestion", QUESTIONS, "NOISE", toolUseResult=outcome)) == ANSWERED


@pytest.mark.parametrize(("tool", "kept"), [("request_user_input", ANSWERED), ("shell", ANSWERED[:1])])
def test_codex_s_questions_are_kept_and_no_other_tool_can_answer_for_the_user(tool, kept, clone):
    talk = Codex(clone)
    answers = json.dumps({"answers": {"db": {"answers": ["MySQL"]}, "os": {"answers": ["user_note: Linux"]}}})
    assert around(talk, lambda: talk.tool(tool, QUESTIONS, answers)) == kept


def test_a_reply_to_a_question_that_codex_did_not_wait_for_is_worded(clone):
    replies = json.dumps([{"questionItemId": "NOISE", "question": "Which database?", "answer": "MySQL"}])
    Codex(clone).turn(f"<send_user_message_question_reply>{replies}</send_user_message_question_reply>", "Ok").capture()
    assert said() == ["> Which database?\n\nMySQL", "Ok"]


def gemini_call(talk, name, arguments, output):
    call = {
        "id": "c",
        "name": name,
        "args": arguments,
        "result": [{"functionResponse": {"response": {"output": output}}}],
    }
    talk.record("gemini", {"content": "", "toolCalls": [call]}, {"content": "", "toolCalls": [call], "tokens": {}})


def test_gemini_s_questions_are_kept_once(clone):
    talk = Gemini(clone)
    answers = json.dumps({"answers": {"0": "MySQL", "1": "Linux"}})
    assert around(talk, lambda: gemini_call(talk, "ask_user", QUESTIONS, answers)) == ANSWERED


def test_opencode_s_questions_are_kept(clone):
    talk = OpenCode(clone)
    answers = {"answers": [["MySQL"], ["Linux"]]}
    assert around(talk, lambda: talk.tool("question", QUESTIONS, "NOISE", metadata=answers)) == ANSWERED


def test_cline_s_question_is_kept(clone):
    talk = Cline(clone)

    def ask():
        talk.record("assistant", type="tool_use", id="c", name="ask_question", input={"question": "Which database?"})
        talk.record("user", type="tool_result", tool_use_id="c", content="MySQL")

    assert around(talk, ask) == ANSWERED[:3]


REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse bun."
CORRECTION = "The user rejected permission to use this specific tool call with the following feedback: Use bun."
REJECTION = "Plan rejected. User feedback: Use bun.\n\nThe plan is stored at: NOISE"


@pytest.mark.parametrize(
    ("host", "refuse", "kept"),
    [
        (ClaudeCode, lambda talk: talk.tool("ExitPlanMode", {"plan": "NOISE"}, REFUSAL), ["User: Use bun."]),
        (ClaudeCode, lambda talk: talk.tool("Read", {}, f"1\t{REFUSAL}"), []),
        (ClaudeCode, lambda talk: talk.tool("Bash", {}, "The user doesn't want to proceed with this tool use."), []),
        (OpenCode, lambda talk: talk.tool("bash", {}, "", error=CORRECTION), ["User: Use bun."]),
        (Gemini, lambda talk: gemini_call(talk, "exit_plan_mode", {}, REJECTION), ["User: Use bun."]),
        (Gemini, lambda talk: gemini_call(talk, "read_file", {}, REJECTION), []),
    ],
)
def test_the_reason_for_a_refusal_is_kept(host, refuse, kept, clone):
    talk = host(clone)
    assert around(talk, lambda: refuse(talk)) == ["User: Set it up.", *kept]


def test_of_a_command_that_gemini_expands_only_the_typed_line_is_kept(clone):
    talk = Gemini(clone)
    expanded = {"content": [{"text": "NOISE of a template"}], "displayContent": [{"text": "/fix it"}]}
    steering = {"content": [{"text": "User steering update:\n<user_input>\nFaster.\n</user_input>\nNOISE"}]}

    def speak():
        talk.record("user", expanded)
        talk.record("user", steering)

    assert around(talk, speak) == ["User: Set it up.", "User: /fix it", "User: Faster."]


@pytest.mark.parametrize("about", [{"kind": "compaction_summary"}, {"kind": "loop_detection_notice"}])
def test_cline_s_own_messages_are_not_the_user_s(about, clone):
    talk = Cline(clone)
    message = {"id": "own", "role": "user", "content": "NOISE", "metadata": about}
    assert around(talk, lambda: talk.messages.append(message)) == ["User: Set it up."]


def test_what_gemini_writes_again_after_a_summary_is_kept_once(clone):
    talk = Gemini(clone).turn("one", "two").capture()
    talk.record("user", {"content": [{"text": "<state_snapshot>NOISE</state_snapshot>"}]})
    talk.record("gemini", {"content": [{"text": "Got it. Thanks for the additional context!"}]})
    talk.turn("one", "two")
    talk.put({"$patch": {"removeIds": []}})
    talk.turn("three", "four").capture()
    assert said() == ["one", "two", "three", "four"]
