"""One module for each parser. It has:

- `PARSER`, the files whose lines are counted, and `WORDS`, the fuzzer's dictionary;
- `seeds(home)`, the first inputs;
- `checker(home)`, which returns a function of one input. That asserts the parser's properties, and returns whether
  the input got past the first refusal.
"""

NAMES = (
    "frontmatter",
    "links",
    "queries",
    "json_rpc",
    "transcripts",
    "manifests",
    "http_requests",
    "ingest_readers",
    "import_formats",
)
