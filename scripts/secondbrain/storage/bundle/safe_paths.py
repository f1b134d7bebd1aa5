"""Where a file may be written. Sync and snapshots ask here of what comes from elsewhere, and so does every commit."""

from secondbrain.core.paths import folder_of

from .layout import STATE, is_too_deep

_IGNORED_BY_MACOS = dict.fromkeys([*range(0x200C, 0x2010), *range(0x202A, 0x202F), *range(0x206A, 0x2070), 0xFEFF])


def is_safe(path: str) -> bool:
    """Whether `path` stays in the Bundle, and out of git's folder and ours, and can be made, on every system."""
    if is_too_deep(folder_of(path)):
        return False
    # By way of capitals, to which a long s and a dotless i belong too.
    plain = (path if path.isascii() else path.translate(_IGNORED_BY_MACOS).upper()).lower()
    return "\0" not in path and not any(map(_is_off_limits, plain.replace("\\", "/").split("/")))


def _is_off_limits(name: str) -> bool:
    """Git would run what it finds in its folder, and we would replay a journal. `git~1` is `.git` on Windows."""
    on_windows = name.partition(":")[0].rstrip(" .")
    is_short_name = on_windows.startswith("git~") and on_windows[4:].isdecimal()
    return name in ("", ".", "..") or on_windows in (".git", STATE) or is_short_name
