"""Check where a file may be written. Every commit uses this, as do sync and snapshots for incoming files."""

from secondbrain.core.paths import folder_of

from .layout import STATE, is_too_deep

_IGNORED_BY_MACOS = dict.fromkeys([*range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x206A, 0x2070), 0xFEFF])


def is_safe(path: str) -> bool:
    """Check that, on every system, `path` can be made and stays in the Bundle, outside git's folder and ours."""
    if is_too_deep(folder_of(path)):
        return False
    # Upper case comes first, as it turns a long s into S and a dotless i into I.
    plain = (path if path.isascii() else path.translate(_IGNORED_BY_MACOS).upper()).lower()
    return "\0" not in path and not any(map(_is_off_limits, plain.replace("\\", "/").split("/")))


def _is_off_limits(name: str) -> bool:
    """Check for a name that no written path may contain.

    Git would run what it finds in its folder, and we would replay a journal in ours. On Windows, `git~1` is `.git`.
    """
    on_windows = name.partition(":")[0].rstrip(" .")
    is_short_name = on_windows.startswith("git~") and on_windows[4:].isdecimal()
    return name in ("", ".", "..") or on_windows in (".git", STATE) or is_short_name
