"""A PDF's text through `pdftotext`, under a heading for each page."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress

from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.formatting import some_of

from .prose import TEXT_BYTES, TOO_MUCH, Extract, literal, one_line, paragraphs

INSTALL = "install Poppler: apt install poppler-utils, brew install poppler, or scoop install poppler"
SECONDS = 300


def read(data: bytes) -> Extract:
    pages = [literal(page).strip() for page in _converted(data).removesuffix("\f").split("\f")]
    text = paragraphs(f"## Page {number}\n\n{page}" for number, page in enumerate(pages, 1) if page)
    empty = [str(number) for number, page in enumerate(pages, 1) if not page]
    warning = f"has no text on page{'s' * (len(empty) > 1)} {some_of(empty)}, which may be blank or scanned"
    return Extract(text, warnings=[warning] * bool(text and empty))


def _converted(data: bytes) -> str:
    if not (program := shutil.which("pdftotext")):
        raise InvalidError(f"reading a PDF needs the program pdftotext; {INSTALL}")
    # A copy, so that the text is that of the bytes which were hashed, and no name is taken for an option.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as complaints:
        with open(copy := os.path.join(folder, "source.pdf"), "wb") as file:
            file.write(data)
        command = [program, "-enc", "UTF-8", "-eol", "unix", copy, "-"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=complaints) as process:
            assert process.stdout, "it is a pipe"
            timer = threading.Timer(SECONDS, process.kill)
            with suppress(RuntimeError):  # where the system allows no more threads, there is no time limit
                timer.start()
            try:
                if len(output := process.stdout.read(TEXT_BYTES + 1)) > TEXT_BYTES:
                    raise LimitError(TOO_MUCH)
                if process.wait() and timer.finished.wait(0.1):
                    raise LimitError(f"pdftotext did not finish in {SECONDS} seconds; split the PDF")
            finally:
                timer.cancel()
                process.kill()
        if process.returncode:
            complaints.seek(0)
            said = one_line(complaints.readline(200).decode(errors="replace"))
            if "password" in said.lower():
                raise InvalidError("it needs a password; save a copy without one")
            raise InvalidError(f"pdftotext cannot read it ({said or 'it gave no cause'}); get a whole copy")
    return output.decode(errors="replace")
