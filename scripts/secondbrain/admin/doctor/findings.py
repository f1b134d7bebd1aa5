"""What a check returns. Whatever is not `ok` says what to do about it."""

from typing import NamedTuple

OK, SKIP, WARN, FAIL = "ok", "skip", "warn", "fail"


class Finding(NamedTuple):
    status: str
    detail: str


def worst(findings: list[Finding], otherwise: str) -> Finding:
    """All of `findings` as one, a line to each, or if there are none, the good news."""
    if not findings:
        return Finding(OK, otherwise)
    status = FAIL if any(finding.status == FAIL for finding in findings) else WARN
    return Finding(status, "\n".join(finding.detail for finding in findings))
