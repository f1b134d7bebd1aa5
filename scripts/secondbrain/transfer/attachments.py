"""Which of a vault's other files a note uses."""

from ..bundle.file_links import Attachments

__all__ = ["Attachments"]
