// Notes as a list: those that match what is typed, or with nothing typed, all.

import { read } from "./api.js";
import { h } from "./dom.js";
import { filterChips, filterForm, filterMenus, filtersIn } from "./filters.js";
import { counted } from "./format.js";
import { hitItem, patternFor } from "./hits.js";
import { button, empty, heading, linkButton, moreButton, select, warnings } from "./parts.js";
import { go, href } from "./routes.js";
import { canWrite, scope } from "./session.js";

const PAGE = 30;
const RELEVANT = 0.5;
const WEAK = "These are weak matches. If none answers, try other words.";
const SORTS = [
  ["updated", "Latest change"],
  ["created", "Newest"],
  ["title", "By title"],
];

function nothingFound(text, values) {
  if (values.deleted) return empty("trash", "The trash is empty");
  const isNarrowed = Object.keys(filtersIn(values)).length > 0;
  const advice = isNarrowed
    ? "The filters may be hiding it."
    : text && "Ask a whole question, or try a word that the note would use.";
  const offers = [
    isNarrowed && linkButton("Clear the filters", href("search", { text })),
    canWrite() &&
      linkButton(text ? "Write this note" : "Write a note", href("new", { title: text }), { symbol: "plus" }),
  ];
  return empty(
    "search",
    text || isNarrowed ? "No note matches" : "No notes yet",
    h("p", null, advice),
    h("div.row", null, offers),
  );
}

export async function searchView(values, signal) {
  const text = values.text?.trim() ?? "";
  const change = (changes) => go(href("search", { ...values, ...changes }), { replace: true });
  const own = text ? { text } : { sort: values.sort, deleted: values.deleted };
  const readFrom = (offset) =>
    read(text ? "search" : "list", { ...own, ...filtersIn(values), ...scope(), limit: PAGE, offset }, signal);
  const [page, menus] = await Promise.all([readFrom(0), filterMenus(values, change)]);

  const pattern = patternFor(text);
  const items = (hits) => hits.map((hit) => hitItem(hit, pattern));
  const list = h("ul.hits", { "aria-label": "Results" }, items(page.results));
  const form = filterForm(values, change);
  const toggle = button("More filters", () => (toggle.ariaExpanded = String(!(form.hidden = !form.hidden))));
  toggle.ariaExpanded = "false";
  const title = text
    ? "Search"
    : values.deleted
      ? "Trash"
      : values.collection || (values.tag ? `#${values.tag}` : "Notes");
  const isWeak = text && page.results.length && page.results.every((hit) => hit.score < RELEVANT);
  const amount = `${page.next_offset === null ? "" : "More than "}${counted(page.results.length, "note")}`;
  const node = h(
    "div.page.narrow",
    null,
    heading(title, text ? `${amount} for “${text}”` : amount),
    h(
      "div.row",
      null,
      menus,
      !text && select("Order", SORTS, values.sort, (sort) => change({ sort })),
      toggle,
      filterChips(values, change),
    ),
    form,
    warnings(isWeak ? [...page.warnings, WEAK] : page.warnings),
    page.results.length ? list : nothingFound(text, values),
    moreButton(page, readFrom, (hits) => list.append(...items(hits))),
  );
  return { title, node, announce: amount };
}
