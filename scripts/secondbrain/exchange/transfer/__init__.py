"""Move notes in and out: import, export, distill, merge-brain and convert."""
