"""Moving notes in and out: import, export, distill and merge-brain."""
