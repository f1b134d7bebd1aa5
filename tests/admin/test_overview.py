"""The summary of the notes that need care."""

from admin.in_process import cli
from support import write


def test_summary_says_what_needs_care_and_what_to_do(brain, vault):
    for name, day, text in (
        ("Hub", "2024-01-05", "See [[Missing]]."),
        ("Editor", "2024-01-20", "The user prefers Neovim for code. [[Hub]]"),
        ("Editor again", "2024-03-01", "User prefers Neovim for coding. [[Hub]]"),
        ("Day 1", "2024-03-02", "## Tasks\nStandup, review, lunch, tests and walk"),
        ("Day 2", "2024-03-03", "## Tasks\nStandup, review, lunch, tests and swim"),
    ):
        stale = "stale_after: 2020-01-01" if name == "Hub" else ""
        write(vault, f"{name}.md", f"---\ncreated: {day}\n{stale}\n---\n{text}")
    write(vault, "Zebra.md", "The user prefers Neovim for code. #private")
    summary = brain.summary()
    assert (summary.growth, summary.hubs, summary.pending) == (
        [("2024-01", 2), ("2024-03", 3)],
        [("Hub.md", 2)],
        [("Missing", 1)],
    )
    assert (sorted(summary.orphans), summary.stale) == (["Day 1.md", "Day 2.md"], ["Hub.md"])
    assert summary.duplicates == [["Editor again.md", "Editor.md"]]
    output = cli("--bundle", vault, "summary").stdout
    assert (len(summary.advice), output.count(": brain "), "Zebra" in output) == (5, 5, False)
