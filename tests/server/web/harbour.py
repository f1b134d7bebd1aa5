"""The notes of a made-up ferry booking service: an Obsidian vault that a person and two agents have added to."""

from secondbrain import Brain
from support import write

# A line is a title, a sentence, and after a bar the notes that it links to.
FOLDERS = {
    "Services": """
        Booking API: Takes a reservation and holds the seats for ten minutes.|Postgres, Payments, Timetable
        Payments: Charges cards and issues refunds.|Idempotency keys, Postgres
        Timetable: Sailings, tides and cancellations for every route.|Redis, Tide tables
        Invoice export: Sends each day's invoices to the ledger.|Payments, Job queue
        Job queue: Background work, kept in a Postgres table.|Postgres, Backpressure
        Notifications: Tells passengers of delays by text and mail.|Job queue, Timetable
        Check-in app: Scans tickets at the ramp, with or without a signal.|Booking API, Offline first""",
    "Decisions": """
        Keep one database: One cluster until writes pass 2,000 a second.|Postgres, Job queue
        Drop the seat cache: It sold one cabin twice, and saved 4 ms.|Redis, Booking API, Double booking
        Sign tickets: A ticket proves itself, so the ramp needs no network.|Check-in app, Offline first
        Store money as integers: Minor units and a currency code, never a float.|Payments, Invoice export
        Times are in UTC: Only the timetable knows of local time.|Timetable, Clock change""",
    "Incidents": """
        Export timeout: The export held a web worker for nine minutes.|Invoice export, Booking API
        Double booking: Two passengers were sold cabin 14.|Booking API, Redis
        Clock change: The 01:30 sailing was listed twice in October.|Timetable, Notifications
        Storm backlog: 40,000 texts waited behind one slow job.|Notifications, Job queue, Backpressure""",
    "Runbooks": """
        Replay failed jobs: Find the dead jobs, mend the cause, and requeue them.|Job queue, Idempotency keys
        Restore a backup: Restore to a new host, and never over the old one.|Postgres
        Cancel a sailing: Close sales first, then rebook, then tell people.|Timetable, Notifications, Payments
        Rotate ticket keys: Ship the new key a week before it signs.|Sign tickets, Check-in app""",
    "Reference": """
        Postgres: Version 16, with one standby.|
        Redis: Only for what can be lost.|
        Idempotency keys: The same key twice has the effect of once.|
        Backpressure: Slow the producer before the queue is full.|Little's law
        Little's law: Items in a system are arrival rate times time spent.|
        Offline first: Work from the device's copy, and reconcile later.|
        Tide tables: Published each November for the year ahead.|""",
}

DECISION = """\
The nightly [[Invoice export|export]] ran inside a web request, and at month end it starved the [[Booking API]] \
of workers (see [[Export timeout]]). It now runs on the [[Job queue]], **one job for each invoice**.

> [!tip] Safe to run twice
> Every job carries one of our [[Idempotency keys]], so a retry never bills anyone again.

## Options

| Option | Slowest run | Verdict |
|---|--:|---|
| Raise the timeout | 9 min | Hides the fault |
| Cron on one host | 8 min | No retries |
| Queue in [[Postgres]] | 40 s | ==Chosen== |

## Rollout

- [x] Write to both paths for a week
- [ ] Alert when `dead_jobs > 0`, and write the [[Queue dashboard]]

```sql
SELECT id FROM jobs WHERE state = 'ready' FOR UPDATE SKIP LOCKED;
```"""
DECISION_TITLE = "Move the invoice export to a queue"


def _write_vault(folder):
    titles = []
    for collection, lines in FOLDERS.items():
        for line in lines.strip().splitlines():
            title, _, rest = line.strip().partition(": ")
            sentence, _, linked = rest.partition("|")
            links = "".join(f"\n- [[{name}]]" for name in linked.split(", ") if name)
            head = f"---\ntags:\n  - {collection.lower().rstrip('s')}\ncreated: 2025-03-{len(titles) + 1:02}\n---\n"
            write(folder, f"{collection}/{title}.md", f"{head}{sentence}\n{links}\n")
            titles.append(title)
    for day in range(1, 21):
        first, second = titles[day * 3 % 7], titles[day * 5 % len(titles)]
        write(folder, f"Daily/2025-04-{day:02}.md", f"Worked on [[{first}]], then read [[{second}]]. #standup\r\n")
    write(folder, "Templates/Meeting.md", "---\ndate: {{date}}\npeople: []\n---\n")
    write(folder, ".obsidian/app.json", "{}")


def write_harbour(folder, db):
    _write_vault(folder)
    with Brain(folder, db, actor="codex/1.0") as brain:
        brain.add("Seat hold", "Seats are held for 15 minutes.", collection="Reference", valid_from="2025-01-10")
        brain.supersede("Seat hold", "Seats are held for 10 minutes by the [[Booking API]].", valid_from="2025-06-01")
        brain.add("Salary review", "Ask about the pension. See [[Payments]].", tags=["private"])
        brain.actor = "claude-code/2.1"
        brain.add(
            DECISION_TITLE,
            DECISION,
            collection="Decisions",
            type="Decision",
            tags=["billing", "reliability"],
            source=["https://example.com/harbour/pull/412"],
            set={"status": "stable", "affects": ["[[Payments]]", "[[Invoice export]]"]},
        )
        brain.actor = "human:ada"
        for name in ("Export timeout", "Job queue", "Replay failed jobs"):
            brain.append(name, f"See [[{DECISION_TITLE}#Rollout|the rollout]].")
        brain.verify(DECISION_TITLE)
