#!/usr/bin/env python3
"""Build the table of word vectors from a teacher model, and write it into the package.

It needs Debian 12's apt-get and dpkg, and the dependency group `table`. docs/development/internals.md has the method.
"""

import argparse
import sys
from pathlib import Path
from zlib import crc32

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from secondbrain.storage.word_table import layout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the downloads and the teacher's answers")
    parser.add_argument("--teacher", default="sentence-transformers/all-MiniLM-L6-v2", help="its name on Hugging Face")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    from dev.word_table.building import build  # here, so that --help works without PyTorch

    table = build(options.teacher, work, options.seed)
    Path(layout.PATH).write_bytes(table)
    print(f"Wrote {len(table):,} bytes. In layout.py, set CHECKSUM = 0x{crc32(table[: layout.HEADER_BYTES]):08X}")


if __name__ == "__main__":
    main()
