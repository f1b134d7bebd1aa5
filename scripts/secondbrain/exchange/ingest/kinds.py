"""Detect a source's format, and hand it to the reader for that format."""

from __future__ import annotations

import os
import re

from secondbrain.core.decoding import EncodingError, decode
from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.storage.okf.conversion import ask_for_encoding, find_codec, to_utf8

from .readers import docx, markup, pdf, prose, subtitles, webpage
from .readers.prose import Extract

TEXT, MARKDOWN, MDX, HTML, DOCX, PDF, SUBTITLES = "text", "markdown", "mdx", "html", "docx", "pdf", "subtitles"
PICTURE, RECORDING = "picture", "recording"
MEDIA = (PICTURE, RECORDING)
_SAMPLE_CHARACTERS = 2**16  # characters that are looked at to tell a binary file
_SUFFIXES = {
    TEXT: ".txt .text .rst .adoc .asciidoc .org .tex",
    MARKDOWN: ".md .markdown",
    MDX: ".mdx",
    HTML: ".html .htm .xhtml",
    DOCX: ".docx .docm .dotx",
    PDF: ".pdf",
    SUBTITLES: ".srt .vtt .sbv .ass .ssa",
    PICTURE: ".png .jpg .jpeg .gif .webp .avif .bmp .heic .svg .tif .tiff",
    RECORDING: ".mp3 .m4a .wav .flac .ogg .oga .opus .aac .mpga .mp4 .m4v .mov .mkv .webm .mpeg .mpg .avi",
}
KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
MEDIA_TYPES = {
    ".html": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".md": "text/markdown",
    ".vtt": "text/vtt",
    ".pdf": "application/pdf",
    ".srt": "application/x-subrip",
    ".svg": "image/svg+xml",
    ".jpg": "image/jpeg",
    **{f".{name}": f"image/{name}" for name in ("jpeg", "png", "gif", "webp", "avif", "bmp", "heic", "tiff")},
    **{f".{name}": f"audio/{name}" for name in ("wav", "flac", "ogg", "opus", "aac")},
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
    ".mov": "video/quicktime",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}


def get_suffix(name: str) -> str:
    """Return a file name's suffix in lower case, with its dot."""
    return os.path.splitext(name)[1].lower()


def choose_suffix(media_type: str, name: str) -> str:
    """Choose a download's suffix by its media type, or else by its name: many servers give only a generic type."""
    return next((suffix for suffix, known in MEDIA_TYPES.items() if known == media_type), get_suffix(name))


def detect_kind(suffix: str, data: bytes) -> str:
    """Detect a format by the suffix, or else by the first bytes. Anything unknown is tried as text."""
    if data.startswith(b"%PDF-"):
        return PDF
    if suffix in KINDS:
        return KINDS[suffix]
    if data.startswith(b"PK\3\4") and b"word/document" in data:
        return DOCX
    return HTML if re.match(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", data[:1024]) else TEXT


def extract(kind: str, data: bytes, encoding: str, declared: str) -> Extract:
    """Extract a source's text, or raise a BrainError whose message is the reason to skip the source."""
    if kind == PDF:
        return pdf.read(data)
    if kind == DOCX:
        return docx.read(data)
    if len(data) > prose.TEXT_BYTES:
        raise LimitError(prose.TOO_MUCH)
    if kind == HTML and not find_codec(declared):
        declared = webpage.find_declared_encoding(data)
    text = _decode_text(data, encoding, find_codec(declared) or "")
    extract = _read(kind, text)
    if encoding == "utf-8" and text.count("\ufffd") > data.count("\ufffd".encode()):
        return extract._replace(warnings=["has bytes that are not UTF-8, which its note shows as \ufffd"])
    return extract


def _read(kind: str, text: str) -> Extract:
    if kind == HTML:
        return webpage.read(text)
    if kind == SUBTITLES:
        return subtitles.read(text)
    if kind == TEXT:
        return Extract(prose.escape_markdown(text).rstrip().lstrip("\n"), private=markup.has_private_mark(text))
    return markup.read(text, is_mdx=kind == MDX)


def _decode_text(data: bytes, chosen: str, declared: str) -> str:
    """Decode text, and refuse a binary file. The user's `chosen` codec overrides the one that was `declared`."""
    try:
        if chosen == "utf-8":  # the way to take a page that has a few broken bytes
            text = decode(data, errors="replace")
        elif chosen:
            text = decode(to_utf8(data, chosen))
        else:
            text = decode(data, declared)
    except EncodingError as error:
        raise EncodingError(f"it {error}; if it is text, {ask_for_encoding()}") from None
    sample = text.rstrip("\0")[:_SAMPLE_CHARACTERS]
    if len(re.findall(r"[\0-\x08\x0e-\x19\x1c-\x1f]", sample)) * 50 > len(sample):
        raise InvalidError(f"it is binary; if it is text after all, {ask_for_encoding()}")
    return text
