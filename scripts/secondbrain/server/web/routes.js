// Addresses within the page. They are all in the fragment, which a browser sends to no one.

import { queryOf } from "./api.js";
import { session } from "./session.js";

// The browser keeps addresses and titles in its history, and may sync that. So while private notes are in sight, every
// entry has this address, and the real one is in the entry's state, which goes with the tab.
const CONCEALED = "#/private";
let isPrivateNoteShown = false;

export const isConcealing = () => session.showPrivate || isPrivateNoteShown;

export function noteViewIsPrivate(isPrivate) {
  isPrivateNoteShown = isPrivate;
}

const currentAddress = () => (location.hash === CONCEALED && history.state?.address) || location.hash;

export function href(view, values = {}) {
  const query = queryOf(values);
  return `#/${view}${query && "?"}${query}`;
}

export const noteHref = (ref, heading) => href("note", { ref, heading });

export function current() {
  const [, view = "", query] = currentAddress().match(/^#\/([^?]*)\??(.*)/) ?? [];
  return { view, values: Object.fromEntries(new URLSearchParams(query)) };
}

export function refresh() {
  dispatchEvent(new Event("brain:refresh"));
}

/** With `replace`, Back skips the address that is left, as it should for each letter of a search. */
export function go(address, { replace = false, isPrivate = false } = {}) {
  const method = replace || address === currentAddress() ? "replaceState" : "pushState";
  if (isPrivate || isConcealing()) history[method]({ address }, "", CONCEALED);
  else history[method](null, "", address);
  dispatchEvent(new Event("hashchange"));
}

/** Follow a link within the page through `go`, so that the browser does not record where it leads. */
export function concealLink(event) {
  const address = event.target.closest?.('a[href^="#/"]')?.getAttribute("href");
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!address || event.defaultPrevented || opensElsewhere || !isConcealing()) return;
  event.preventDefault();
  go(address);
}
