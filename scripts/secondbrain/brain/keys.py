"""The keys of the HTTP server."""

from __future__ import annotations

from ..records import AccessKey, NewKey, Page
from .base import Base


class Keys(Base):
    def keys_add(
        self, user: str | None = None, *, label: str = "", read_only: bool = False, private: bool = False
    ) -> NewKey:
        """Make a key to the brain of `user`, or with none to your own. Only this result holds the key itself."""
        from ..access.users import add_key

        return add_key(self._config, user, label, read_only=read_only, private=private)

    def keys_list(self) -> Page[AccessKey]:
        """The keys that the server accepts, the oldest first."""
        from ..access.keys import Keyring

        return Page(Keyring(self._config).keys)

    def keys_revoke(self, id: str) -> Page[AccessKey]:
        """End a key, on a running server too, and return it. Its user's notes stay."""
        from ..access.keys import Keyring

        return Page([Keyring(self._config).revoke(id.strip())])
