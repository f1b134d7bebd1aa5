"""Checks of the notes. They give counts, and leave the naming to other commands."""

from secondbrain.core.advice import advise

from .context import CheckContext
from .findings import FAIL, OK, SKIP, WARN, CheckOutcome, worst


def okf(context: CheckContext) -> CheckOutcome:
    census, findings = context.census, []
    if not (census.notes or census.flawed):
        return CheckOutcome(SKIP, "There is no note to check.")
    if census.flawed:
        findings.append(
            CheckOutcome(WARN, f"Files that are not well formed: {census.flawed:,}. Name them with: {advise('stats')}")
        )
    if census.untyped and census.says_okf:
        advice = f"They read as Note. Give each one with: {advise('update', 'REF', type='Note')}"
        findings.append(
            CheckOutcome(WARN, f"Notes that lack the type which OKF requires: {census.untyped:,}. {advice}")
        )
    plain = f"Plain Markdown, which is read as it is; notes with no OKF type: {census.untyped:,}"
    return worst(findings, plain if census.untyped else "Every note conforms to OKF")


def ids(context: CheckContext) -> CheckOutcome:
    if shared := sum(count for count in context.census.ids.values() if count > 1):
        advice = f"Remove that line from each copy. Name them with: {advise('stats')}"
        return CheckOutcome(WARN, f"{shared:,} notes have the sb_id of another. {advice}")
    return CheckOutcome(OK, "No two notes share an id")


def conflicts(context: CheckContext) -> CheckOutcome:
    if parked := context.census.parked:
        return CheckOutcome(
            WARN, f"Parked versions to settle: {parked:,}. See them with: {advise('conflicts', private=True)}"
        )
    return CheckOutcome(OK, "None")


def privacy(context: CheckContext) -> CheckOutcome:
    census, keys, findings = context.census, context.bundle.keys, []
    has_key, is_strict = bool(keys.by_id()), context.config.get("require_encryption")
    if census.unsealed:
        step = (
            advise("crypto seal")
            if has_key or census.locked
            else f"{advise('crypto init')}, and then: {advise('crypto seal')}"
        )
        detail = f"Private notes in the clear: {census.unsealed:,}. To encrypt them, run: {step}"
        findings.append(CheckOutcome(FAIL if is_strict else WARN, detail))
    if census.locked:
        advice = f"See why with: {advise('crypto status')}" if has_key else f"Put their key in {keys.path}"
        findings.append(
            CheckOutcome(WARN, f"Encrypted notes that this device cannot read: {census.locked:,}. {advice}")
        )
    elif is_strict and not has_key:
        findings.append(
            CheckOutcome(WARN, f"Strict mode refuses private notes until there is a key. Run: {advise('crypto init')}")
        )
    return worst(findings, f"No private note is in the clear; encrypted: {census.sealed:,}")
