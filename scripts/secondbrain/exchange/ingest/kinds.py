"""Which format a source is in, and its text."""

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
_SAMPLE = 2**16  # characters that are looked at to tell a binary file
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


def suffix_of(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def suffix_for(media_type: str, name: str) -> str:
    """A server's word counts over the address, but many call everything plain text or bytes."""
    return next((suffix for suffix, known in MEDIA_TYPES.items() if known == media_type), suffix_of(name))


def kind_of(suffix: str, data: bytes) -> str:
    """What has no known ending is told by its first bytes, or else tried as text."""
    if data.startswith(b"%PDF-"):
        return PDF
    if suffix in KINDS:
        return KINDS[suffix]
    if data.startswith(b"PK\3\4") and b"word/document" in data:
        return DOCX
    return HTML if re.match(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", data[:1024]) else TEXT


def extract(kind: str, data: bytes, encoding: str, declared: str) -> Extract:
    """Raises a BrainError whose message is the reason to skip the source."""
    if kind in (PDF, DOCX):
        return pdf.read(data) if kind == PDF else docx.read(data)
    if len(data) > prose.TEXT_BYTES:
        raise LimitError(prose.TOO_MUCH)
    if kind == HTML and not find_codec(declared):
        declared = webpage.declared_encoding(data)
    text = _decoded(data, encoding, find_codec(declared) or "")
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
        return Extract(prose.literal(text).rstrip().lstrip("\n"), private=markup.has_private_mark(text))
    return markup.read(text, is_mdx=kind == MDX)


def _decoded(data: bytes, chosen: str, declared: str) -> str:
    """`chosen` is the user's codec, which counts over the one that the server or the page has `declared`."""
    try:
        if chosen == "utf-8":  # the way to take a page that has a few broken bytes
            text = decode(data, errors="replace")
        else:
            text = decode(to_utf8(data, chosen)) if chosen else decode(data, declared)
    except EncodingError as error:
        raise EncodingError(f"it {error}; if it is text, {ask_for_encoding()}") from None
    sample = text.rstrip("\0")[:_SAMPLE]
    if len(re.findall(r"[\0-\x08\x0e-\x19\x1c-\x1f]", sample)) * 50 > len(sample):
        raise InvalidError(f"it is binary; if it is text after all, {ask_for_encoding()}")
    return text
