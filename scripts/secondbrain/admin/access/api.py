"""The methods of `Brain` for the server's API keys."""

from __future__ import annotations

from typing import TYPE_CHECKING

from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError
from secondbrain.core.records import Page
from secondbrain.notes.base import BaseApi

if TYPE_CHECKING:
    from .results import AccessKey, NewKey


class AccessApi(BaseApi):
    def keys_add(
        self, user: str | None = None, *, label: str = "", read_only: bool = False, private: bool = False
    ) -> NewKey:
        """Make a key to the brain of `user`, or with none to your own. Only this result holds the key itself."""
        from .users import add_key

        made = add_key(self._config, user, label, read_only=read_only, private=private)
        if user is None and not (read_only or private):
            made.warnings.extend(self._guessable_names())
        return made

    def _guessable_names(self) -> list[str]:
        """Two files cannot share a path, so whoever may write can tell that one is taken."""
        from secondbrain.storage.index import counts, schema

        store = self._store
        try:
            plain = store.read(lambda: counts.of_kind(store.db, schema.NOTE, "private AND envelope IS NULL"))
        except BrainError:  # the key is made, and cannot be shown again
            return []
        advice = advise("crypto seal" if store.bundle.keys.exist else "crypto init")
        warning = "This key can confirm a guess at the name of a private note that is not encrypted, and you have"
        return [f"{warning} {plain:,}. To prevent that, run: {advice}"] * bool(plain)

    def keys_list(self) -> Page[AccessKey]:
        """The keys that the server accepts, the oldest first."""
        from .api_keys import Keyring

        return Page(Keyring(self._config).keys)

    def keys_revoke(self, id: str) -> Page[AccessKey]:
        """End a key, on a running server too, and return it. Its user's notes stay."""
        from .api_keys import Keyring

        return Page([Keyring(self._config).revoke(id.strip())])
