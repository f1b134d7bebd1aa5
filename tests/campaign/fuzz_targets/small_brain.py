"""The notes that queries and requests are tried on."""

from support import write

SECRET = "zanzibar"  # only the private note's text has this word
NOTES = {
    "Work/Atlas.md": "---\ntags: [atlas, db/sqlite]\ncreated: 2026-03-01\nsb_project: acme\nsb_id: ab12cd34\n---\n"
    "# Storage\n\nWe chose SQLite for pay-api in May 2023. See [[Ada]].\n\n## Why\n\nRun tar -xzf in C++ or C#.\n",
    "People/Ada.md": "---\ntype: Person\naliases: [Countess]\nsb_subject: Ada\nstatus: active\ndue: 2026-04-01\n"
    "sb_affect: {valence: 0.5, arousal: 0.2, emotion: joy}\n---\nAda went to the café.\n\n- [ ] Call parseHttpUrl\n",
    "Old.md": "---\nsb_valid_from: 2020-01-01\nsb_valid_to: 2021-01-01\nsources: [web]\n---\nAtlas used Postgres.\n",
    "東京.md": "東京の会議は明日です。서울에서 회의를 합니다. Die Straße ist über dem Fluss. Привет, мир.\n",
    "Shelved.md": "---\nsb_archived: true\n---\nAtlas once had a mascot.\n",
    "Diary.md": f"---\ntags: [private]\n---\nAtlas worries me, so I dream of {SECRET} with [[Ada]].\n",
}


def fill(vault):
    for path, text in NOTES.items():
        write(vault, path, text)
    return vault
