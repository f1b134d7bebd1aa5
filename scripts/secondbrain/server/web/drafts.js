// What has been typed and not saved, by the address of its editor. It outlasts a reload, and a closed browser unless it
// may be private: that stays with the tab, so as not to lie in the browser's profile for good.

import { session } from "./session.js";
import { lasting, thisTab } from "./storage.js";

// Wider than the server's rule, since a wrong guess here only costs a question on closing the tab.
const MAY_BE_PRIVATE = /private|psych|episode|relationshipmodel/i;

const unstored = new Map(); // those that the browser had no room for
const prefix = () => `draft ${JSON.stringify(session.me?.user)} `;
const namesIn = (names) => [...names].filter((name) => name.startsWith(prefix()));
const named = (name) => unstored.get(name) ?? thisTab.get(name) ?? lasting.get(name);

export const draftAt = (address) => named(prefix() + address);

export function allDrafts() {
  return namesIn(new Set([...unstored.keys(), ...thisTab.names(), ...lasting.names()]))
    .map(named)
    .filter(Boolean);
}

export function dropDraft(address) {
  const name = prefix() + address;
  unstored.delete(name);
  thisTab.remove(name);
  lasting.remove(name);
}

/** `base` is the note as it was when the typing began, which a later save must still name. */
export function keepDraft(address, base, values) {
  const name = prefix() + address;
  const draft = { address, base, values };
  const isPrivate = base.private || MAY_BE_PRIVATE.test(Object.values(values).join(" "));
  dropDraft(address);
  if (!(isPrivate ? thisTab : lasting).set(name, draft)) unstored.set(name, draft);
}

export const isLasting = (address) => lasting.names().includes(prefix() + address);

/** For a note that has turned private since its draft was begun. */
export function makePrivate(address) {
  const draft = draftAt(address);
  if (draft) keepDraft(address, { ...draft.base, private: true }, draft.values);
}

addEventListener("beforeunload", (event) => {
  if (unstored.size || thisTab.names().some((name) => name.startsWith("draft "))) event.preventDefault();
});
