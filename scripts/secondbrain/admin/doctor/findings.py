"""What a check returns. Whatever is not `ok` says what to do about it."""

from typing import NamedTuple

OK, SKIP, WARN, FAIL = "ok", "skip", "warn", "fail"


class CheckOutcome(NamedTuple):
    status: str
    detail: str


def worst(findings: list[CheckOutcome], otherwise: str) -> CheckOutcome:
    """All of `findings` as one, a line to each, or if there are none, the good news."""
    if not findings:
        return CheckOutcome(OK, otherwise)
    status = FAIL if any(finding.status == FAIL for finding in findings) else WARN
    return CheckOutcome(status, "\n".join(finding.detail for finding in findings))
