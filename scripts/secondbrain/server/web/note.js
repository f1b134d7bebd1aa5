// One note, to read.

import { read, write } from "./api.js";
import { h, put } from "./dom.js";
import { draftAt, makePrivate } from "./drafts.js";
import { day } from "./format.js";
import { icon } from "./icons.js";
import { markdown, withTask } from "./markdown.js";
import { actor, button, flagBadges, iconButton, linkButton, notice, tagChip, toast, warnings, when } from "./parts.js";
import { properties } from "./properties.js";
import { go, href, noteHref, refresh } from "./routes.js";
import { canWrite } from "./session.js";
import { surroundings } from "./surroundings.js";
import { linksOf, reveal, targetsOf } from "./targets.js";

const FIRST_PART = 200_000; // characters; a note may be fifty times this, and would hold up the page
const CHANGED = "The note has changed since you opened it, so that was not saved. Here is the new version.";

const isTrashed = (note) => note.path.startsWith(".trash/");

async function restore(ref) {
  go(noteHref((await write("restore", { ref })).path));
  toast("Restored.");
}

async function moveToTrash(note) {
  const { path } = await write("delete", { ref: note.path });
  go(href("search"));
  toast(`“${note.title}” is in the trash.`, { action: { label: "Undo", run: () => restore(path) } });
}

function notSaved(error) {
  toast(error.code === "changed" ? CHANGED : error.message, { failed: true });
  refresh();
}

async function verify(seen) {
  // The user vouches for the text on the screen, which an agent may have changed since.
  const { path, hash } = await seen.latest;
  try {
    const { warnings } = await write("verify", { ref: path, if_match: hash });
    refresh();
    toast("Marked as checked.", { warnings });
  } catch (error) {
    notSaved(error);
  }
}

function actions(note, seen) {
  if (!canWrite()) return null;
  if (isTrashed(note)) return button("Restore", () => restore(note.path), { symbol: "undo" });
  return [
    iconButton("check", "Mark as checked and true", () => verify(seen)),
    iconButton("trash", "Move to the trash", () => moveToTrash(note)),
    linkButton("Edit", href("edit", { ref: note.path }), { symbol: "edit", "data-key": "e" }),
  ];
}

function notices(note) {
  const link = (address, label) => h("a", { href: address }, label);
  const has = (flag) => note.flags.includes(flag);
  const latest = note.chain.at(-1);
  const editing = href("edit", { ref: note.path });
  return [
    isTrashed(note) && notice("careful", "This note is in the trash."),
    has("superseded") &&
      notice(
        "careful",
        "This is no longer true. ",
        latest && latest.path !== note.path && link(noteHref(latest.path), "See what replaced it"),
      ),
    has("conflict") &&
      notice("careful", "Another version of this note is waiting. ", link(href("conflicts"), "Compare them")),
    draftAt(editing) && notice("info", "You have changes that are not saved. ", link(editing, "Go on editing")),
    warnings(note.warnings),
  ];
}

function header(note, seen) {
  const { generated, description } = note.metadata;
  const folders = note.collection ? note.collection.split("/") : [];
  const trail = folders.map((name, index) =>
    h("a", { href: href("search", { collection: folders.slice(0, index + 1).join("/") }) }, name),
  );
  const place = h(
    "nav.trail",
    { "aria-label": "Collection", title: note.path },
    icon("folder"),
    h("a", { href: href("search") }, "All notes"),
    trail,
  );
  const byline = [
    typeof generated?.by === "string" && actor(generated.by),
    h("span", { title: `Dated ${day(note.created_at)}` }, "Changed ", when(note.updated_at)),
    note.type !== "Note" && h("a.badge", { href: href("search", { type: note.type }) }, note.type),
    flagBadges(note.flags),
    note.tags.map(tagChip),
  ];
  return h(
    "header",
    null,
    h("div.toolbar", null, place, h("div.row", null, actions(note, seen))),
    h("h1", { dir: "auto" }, note.title),
    typeof description === "string" && h("p.description", { dir: "auto" }, description),
    h("div.byline", null, byline),
  );
}

/** Ticks are saved one after another, each against the version that the last one made. */
function taskSaver(seen) {
  return (line, done) => {
    seen.latest = seen.latest.then(({ path, content, hash }) =>
      write("update", { ref: path, content: withTask(content, line, done), if_match: hash }),
    );
    seen.latest.catch(notSaved);
  };
}

function body(note, seen, targets) {
  const onTask = canWrite() && !isTrashed(note) ? taskSaver(seen) : null;
  const render = (text) => {
    const prose = markdown(text, targets, onTask);
    const first = prose.firstElementChild;
    if (first?.matches("h2") && first.textContent === note.title) first.remove(); // many notes repeat their title
    return prose;
  };
  const showAll = async () => put(holder, render((await seen.latest).content));
  const rest = note.content.length > FIRST_PART && button("Show the rest", showAll);
  const holder = h("div", null, render(note.content.slice(0, FIRST_PART)), rest);
  return holder;
}

export async function noteView({ ref, heading }, signal) {
  const note = await read("show", { ref }, signal);
  const targets = targetsOf(note.path, await linksOf(note.path, signal));
  const isPrivate = note.flags.includes("private");
  if (isPrivate) makePrivate(href("edit", { ref: note.path }));
  const seen = { latest: Promise.resolve(note) }; // the version on the screen, with the ticks made since
  const table = properties(note.metadata, targets);
  const blank = !table && h("p.muted", null, "This note has no text yet.");
  const text = note.content.trim() ? body(note, seen, targets) : blank;
  const article = h("article.note", null, header(note, seen), notices(note), table, text);
  const node = h("div.page.columns", null, article, surroundings(note, targets, signal));
  return { title: note.title, node, isPrivate, shown: () => heading && reveal(article, heading) };
}
