"""Encrypt an attachment in the commit that encrypts its note, and decrypt it in the one that decrypts its note."""

from __future__ import annotations

from secondbrain.core.errors import InvalidError
from secondbrain.core.paths import NOTE_SUFFIXES
from secondbrain.storage.bundle import attachments, layout, sealed_files
from secondbrain.storage.bundle.export_policy import is_exposed
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.okf import envelope

from .plan import Change, Plan


def add_attachment_changes(bundle: Bundle, plan: Plan) -> Plan:
    """Add to the plan the changes that encrypt or decrypt its notes' attachments.

    The notes in `plan` must still be in the clear.
    """
    claims: dict[str, bool] = {}  # by attachment, whether a private note claims it
    for change in plan.changes:
        is_note = change.path.lower().endswith(NOTE_SUFFIXES)
        if is_note and change.new and (path := attachments.read_claim(change.path, change.new)):
            claims[path] = claims.get(path, False) or is_exposed(change.path, change.new)
    if not claims:
        return plan
    files = _PlannedAttachments(bundle, plan.changes)
    warnings = list(plan.warnings)
    for path, is_private in claims.items():
        try:
            if is_private:
                files.seal(path)
            elif bundle.stamp(attachments.sealed_path(path)) and _turns_public(bundle, plan, path):
                files.unseal(path)
        except InvalidError as error:
            warnings.append(str(error))
    return plan._replace(changes=files.changes, warnings=warnings)


def _turns_public(bundle: Bundle, plan: Plan, path: str) -> bool:
    """Tell whether the plan makes public the private note that owns the attachment at `path`.

    Only that decrypts an attachment. Another note that names it does not, and neither does a pull: a remote could forge
    the change in order to be sent the file, and an honest remote sends the file along.
    """
    if plan.pulled:
        return False
    for change in plan.changes:
        if change.private and change.new is None and layout.is_note_file(change.path):
            parsed = bundle.read_parsed(change.path)
            if parsed and parsed.document and attachments.claim_of(parsed.document) == path:
                return True
    return False


class _PlannedAttachments:
    """The attachments as they will be once the plan is carried out."""

    def __init__(self, bundle: Bundle, changes: list[Change]) -> None:
        self._bundle = bundle
        self._others = [change for change in changes if not attachments.name_in(change.path)]
        self._planned = {change.path: change for change in changes if attachments.name_in(change.path)}

    @property
    def changes(self) -> list[Change]:
        return [*self._others, *(change for change in self._planned.values() if change.old != change.new)]

    def _get(self, path: str) -> bytes | None:
        return self._planned[path].new if path in self._planned else attachments.read(self._bundle, path)

    def _put(self, path: str, new: bytes | None, origin: str | None = None) -> None:
        old = self._planned[path].old if path in self._planned else attachments.read(self._bundle, path)
        self._planned[path] = Change(path, old, new, private=True, origin=origin)

    def seal(self, path: str) -> None:
        if (data := self._get(path)) is not None:
            new = sealed_files.seal(self._bundle.keys, envelope.Contents(path, data, 0))
            self._put(new.file, new.stored, path)
            self._put(path, None)

    def unseal(self, path: str) -> None:
        if self._get(path) is not None:
            return
        source = attachments.sealed_path(path)
        if stored := self._get(source):
            self._put(path, attachments.decrypt_attachment(self._bundle, stored), source)
            self._put(source, None)
