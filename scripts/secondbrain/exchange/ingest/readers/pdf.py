"""Read a PDF through `pdftotext`."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress

from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.formatting import some_of

from .prose import TEXT_BYTES, TOO_MUCH, Extract, collapse_spaces, escape_markdown, join_paragraphs

INSTALL = "install Poppler: apt install poppler-utils, brew install poppler, or scoop install poppler"
TIMEOUT_SECONDS = 300


def read(data: bytes) -> Extract:
    """Return a PDF's text under a heading for each page, and warn of pages that have none."""
    pages = [escape_markdown(page).strip() for page in _run_pdftotext(data).removesuffix("\f").split("\f")]
    text = join_paragraphs(f"## Page {number}\n\n{page}" for number, page in enumerate(pages, 1) if page)
    empty = [str(number) for number, page in enumerate(pages, 1) if not page]
    warnings = []
    if text and empty:
        noun = "pages" if len(empty) > 1 else "page"
        warnings.append(f"has no text on {noun} {some_of(empty)}, which may be blank or scanned")
    return Extract(text, warnings=warnings)


def _run_pdftotext(data: bytes) -> str:
    if not (program := shutil.which("pdftotext")):
        raise InvalidError(f"reading a PDF needs the program pdftotext; {INSTALL}")
    # A copy, so that the text is that of the bytes which were hashed, and no name is taken for an option.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as stderr:
        copy = os.path.join(folder, "source.pdf")
        with open(copy, "wb") as file:
            file.write(data)
        command = [program, "-enc", "UTF-8", "-eol", "unix", copy, "-"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr) as process:
            assert process.stdout, "it is a pipe"
            timer = threading.Timer(TIMEOUT_SECONDS, process.kill)
            with suppress(RuntimeError):  # where the system allows no more threads, there is no time limit
                timer.start()
            try:
                output = process.stdout.read(TEXT_BYTES + 1)
                if len(output) > TEXT_BYTES:
                    raise LimitError(TOO_MUCH)
                if process.wait() and timer.finished.wait(0.1):
                    raise LimitError(f"pdftotext did not finish in {TIMEOUT_SECONDS} seconds; split the PDF")
            finally:
                timer.cancel()
                process.kill()
        if process.returncode:
            stderr.seek(0)
            cause = collapse_spaces(stderr.readline(200).decode(errors="replace"))
            if "password" in cause.lower():
                raise InvalidError("it needs a password; save a copy without one")
            raise InvalidError(f"pdftotext cannot read it ({cause or 'it gave no cause'}); get a whole copy")
    return output.decode(errors="replace")
