"""The outcome of a check."""

from typing import NamedTuple

OK, SKIP, WARN, FAIL = "ok", "skip", "warn", "fail"


class CheckOutcome(NamedTuple):
    """A status and its explanation. Unless the status is `ok`, the explanation says what to do."""

    status: str
    detail: str


def merge_findings(findings: list[CheckOutcome], otherwise: str) -> CheckOutcome:
    """Merge `findings` into one outcome with the worst status, a line to each. With none, return `otherwise` as ok."""
    if not findings:
        return CheckOutcome(OK, otherwise)
    status = FAIL if any(finding.status == FAIL for finding in findings) else WARN
    return CheckOutcome(status, "\n".join(finding.detail for finding in findings))
