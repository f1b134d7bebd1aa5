// Recent writes, by who made them, each with a way to take it back.

import { read, write } from "./api.js";
import { h } from "./dom.js";
import { actorName, counted, day, number, stem } from "./format.js";
import { actor, button, empty, heading, panel, toast, when } from "./parts.js";
import { href, noteHref, refresh } from "./routes.js";
import { canWrite, scope } from "./session.js";

const KEPT_COMMITS = 200;
const NAMED_PATHS = 4;
const VERBS = {
  add: "added",
  append: "added to",
  update: "edited",
  rename: "renamed",
  delete: "deleted",
  restore: "restored",
  supersede: "superseded",
  verify: "checked",
  relate: "linked",
  unrelate: "unlinked",
  resolve: "settled a conflict in",
  archive: "archived",
  unarchive: "unarchived",
  import: "imported",
  sync: "synced",
  undo: "undid a change to",
  reapply: "put back a change to",
};

async function undo(commit) {
  const { warnings } = await write("undo", { commit: commit.id });
  refresh();
  toast("Undone.", { warnings });
}

function subjects({ paths, warnings }) {
  // A note that went to or from the trash is named twice. The other files are not notes.
  const notes = paths.filter((path) => !paths.includes(`.trash/${path}`) && !path.endsWith(".conflict.md"));
  const named = notes.length > 1 ? notes.filter((path) => path !== "index.md") : notes;
  const items = [
    ...named.slice(0, NAMED_PATHS).map((path) => h("a", { href: noteHref(path), title: path }, stem(path))),
    named.length > NAMED_PATHS && `${number(named.length - NAMED_PATHS)} more`,
    warnings.length > 0 && "a private note",
  ];
  return h(
    "ul.values",
    null,
    items.filter(Boolean).map((item) => h("li", null, item)),
  );
}

function row(commit) {
  const verb = Object.hasOwn(VERBS, commit.action) ? VERBS[commit.action] : `ran ${commit.action} on`;
  const control = commit.undone
    ? h("span.badge", null, "undone")
    : canWrite() && button("Undo", () => undo(commit), { symbol: "undo", "data-step": true });
  const words = h("div.what", null, actor(commit.by), h("span.muted", null, ` ${verb} `), subjects(commit));
  return h("li.change", { class: commit.undone && "undone" }, words, when(commit.at), h("span.control", null, control));
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

export async function changesView({ by }, signal) {
  const { results } = await read("log", { ...scope(), limit: KEPT_COMMITS }, signal);
  const authors = grouped(results, (commit) => actorName(commit.by));
  const choice = (name, label, count) =>
    h(
      "a.button",
      { href: href("changes", { by: name }), "aria-current": name === by && "true" },
      label,
      h("span.count", null, number(count)),
    );
  const choices = [...authors].map(([name, commits]) => choice(name, actor(commits[0].by), commits.length));
  const shown = by ? (authors.get(by) ?? []) : results;
  const days = [...grouped(shown, (commit) => day(commit.at))].map(([date, commits]) =>
    panel(date, h("ul.card", null, commits.map(row))),
  );
  const node = h(
    "div.page.narrow",
    null,
    heading("Changes", `The latest ${counted(results.length, "write")}. Edits made in another editor are not listed.`),
    results.length > 0 &&
      h("nav.row", { "aria-label": "Authors" }, choice(undefined, "Everyone", results.length), choices),
    shown.length
      ? days
      : empty(
          "clock",
          "Nothing has been written yet",
          h("p", null, "What an agent writes is listed here, and can be undone."),
        ),
  );
  return { title: "Changes", node };
}
