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
    """Make, list and revoke the server's API keys."""

    def keys_add(
        self, user: str | None = None, *, label: str = "", read_only: bool = False, private: bool = False
    ) -> NewKey:
        """Make an API key to the brain of `user`, or by default to your own. Only this result holds the key itself."""
        from .users import add_key

        made = add_key(self._config, user, label, read_only=read_only, private=private)
        if user is None and not (read_only or private):
            made.warnings.extend(self._warn_of_guessable_names())
        return made

    def _warn_of_guessable_names(self) -> list[str]:
        """Warn if a key that may write could confirm the name of a private note.

        Two files cannot share a path, so a writer can tell that a path is taken.
        """
        from secondbrain.storage.index import private_notes

        store = self._store
        try:
            unencrypted = store.read(lambda: private_notes.count_unencrypted(store.db))
        except BrainError:  # The key is made already. An error now would lose it, as it is shown only once.
            return []
        if not unencrypted:
            return []
        advice = advise("crypto seal" if store.bundle.keys.exist else "crypto init")
        warning = "This key can confirm a guess at the name of a private note that is not encrypted, and you have"
        return [f"{warning} {unencrypted:,}. To prevent that, run: {advice}"]

    def keys_list(self) -> Page[AccessKey]:
        """List the API keys that the server accepts, the oldest first."""
        from .api_keys import Keyring

        return Page(Keyring(self._config).keys)

    def keys_revoke(self, id: str) -> Page[AccessKey]:
        """Revoke an API key, on a running server too, and return it. Its user's notes stay."""
        from .api_keys import Keyring

        return Page([Keyring(self._config).revoke(id.strip())])
