"""Check the notes. These checks give only counts; other commands name the notes."""

from secondbrain.core.advice import advise

from .context import CheckContext
from .findings import FAIL, OK, SKIP, WARN, CheckOutcome, merge_findings


def check_okf(context: CheckContext) -> CheckOutcome:
    """Check that the notes are well formed, and have a type if the Bundle declares itself OKF."""
    counts = context.file_counts
    findings = []
    if not (counts.notes or counts.malformed):
        return CheckOutcome(SKIP, "There is no note to check.")
    if counts.malformed:
        findings.append(
            CheckOutcome(
                WARN, f"Files that are not well formed: {counts.malformed:,}. Name them with: {advise('stats')}"
            )
        )
    if counts.untyped and counts.declares_okf:
        advice = f"They read as Note. Give each one with: {advise('update', 'REF', type='Note')}"
        findings.append(
            CheckOutcome(WARN, f"Notes that lack the type which OKF requires: {counts.untyped:,}. {advice}")
        )
    plain = f"Plain Markdown, which is read as it is; notes with no OKF type: {counts.untyped:,}"
    return merge_findings(findings, plain if counts.untyped else "Every note conforms to OKF")


def check_ids(context: CheckContext) -> CheckOutcome:
    """Check that no two notes share an id."""
    if shared := sum(count for count in context.file_counts.ids.values() if count > 1):
        advice = f"Remove that line from each copy. Name them with: {advise('stats')}"
        return CheckOutcome(WARN, f"{shared:,} notes have the sb_id of another. {advice}")
    return CheckOutcome(OK, "No two notes share an id")


def check_conflicts(context: CheckContext) -> CheckOutcome:
    """Check that no parked version is waiting to be resolved."""
    if parked := context.file_counts.parked:
        return CheckOutcome(
            WARN, f"Parked versions to settle: {parked:,}. See them with: {advise('conflicts', private=True)}"
        )
    return CheckOutcome(OK, "None")


def check_privacy(context: CheckContext) -> CheckOutcome:
    """Check that every private note is encrypted, and can be read on this device."""
    counts = context.file_counts
    keys = context.bundle.keys
    has_key = bool(keys.by_id())
    is_strict = context.config.get("require_encryption")
    findings = []
    if counts.unsealed:
        step = advise("crypto seal")
        if not (has_key or counts.locked):
            step = f"{advise('crypto init')}, and then: {step}"
        detail = f"Private notes in the clear: {counts.unsealed:,}. To encrypt them, run: {step}"
        findings.append(CheckOutcome(FAIL if is_strict else WARN, detail))
    if counts.locked:
        advice = f"See why with: {advise('crypto status')}" if has_key else f"Put their key in {keys.path}"
        findings.append(
            CheckOutcome(WARN, f"Encrypted notes that this device cannot read: {counts.locked:,}. {advice}")
        )
    elif is_strict and not has_key:
        findings.append(
            CheckOutcome(WARN, f"Strict mode refuses private notes until there is a key. Run: {advise('crypto init')}")
        )
    return merge_findings(findings, f"No private note is in the clear; encrypted: {counts.sealed:,}")
