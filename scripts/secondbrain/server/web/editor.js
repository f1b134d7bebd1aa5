// Write a note, or change one. A save names the version that it began from, and a refusal leaves the text in place.

import { read, write } from "./api.js";
import { sideBySide } from "./compare.js";
import { h, put } from "./dom.js";
import { draftAt, dropDraft, isLasting, keepDraft, makePrivate } from "./drafts.js";
import { baseOf, changesFrom, tagsIn, updateFor } from "./form.js";
import { markdown } from "./markdown.js";
import { outline } from "./outline.js";
import { button, empty, notice, toast } from "./parts.js";
import { go, href, noteHref, refresh } from "./routes.js";
import { canWrite } from "./session.js";
import { linksOf, targetsOf } from "./targets.js";

const PREVIEW_CHARACTERS = 50_000;
const BLANK = { title: "", collection: "", tags: "", type: "", content: "" };

function add({ tags, ...values }, isPrivate) {
  const given = Object.fromEntries(Object.entries(values).filter(([name, value]) => value || name === "title"));
  return write("add", { ...given, tags: tagsIn(tags), ...(isPrivate && { set: { sb_private: true } }) });
}

function announce(note) {
  const [similar] = note.similar;
  const action = similar && { label: "Open that", run: () => go(noteHref(similar.path)) };
  toast(similar ? `Saved. It looks like “${similar.title}”.` : "Saved.", { warnings: note.warnings, action });
}

class Editor {
  constructor(address, base, start, targets, collections) {
    Object.assign(this, { address, base, targets });
    const input = (name, attributes) => h("input", { name, autocomplete: "off", dir: "auto", ...attributes });
    const field = (label, control) => h("label.field", null, h("span", null, label), control);
    this.inputs = {
      title: input("title", { class: "title", "aria-label": "Title", placeholder: "Title", required: true }),
      collection: input("collection", { list: "collections", placeholder: "None" }),
      tags: input("tags", { placeholder: "With commas between" }),
      type: input("type", { placeholder: "Note" }),
      content: h("textarea", {
        "aria-label": "Text",
        autocomplete: "off", // or the browser files the text with its history, to restore the form
        dir: "auto",
        placeholder: "Write in Markdown. Link to a note with [[its title]].",
      }),
    };
    for (const [name, control] of Object.entries(this.inputs)) control.value = start[name];
    this.problem = h("div");
    this.preview = h("section.preview", { "aria-label": "Preview" });
    this.state = h("span.muted");
    this.saveButton = button("Save", () => this.save(), { kind: "primary", "data-save": true, title: "Ctrl+S or ⌘S" });
    const { title, collection, tags, type, content } = this.inputs;
    this.form = h(
      "form.page.editor",
      { oninput: () => this.typed(), onsubmit: (event) => event.preventDefault() },
      h(
        "div.toolbar",
        null,
        title,
        h(
          "div.row",
          null,
          this.state,
          button("Cancel", () => this.cancel()),
          this.saveButton,
        ),
      ),
      this.problem,
      h("div.fields", null, field("Collection", collection), field("Tags", tags), field("Type", type)),
      h(
        "datalist",
        { id: "collections" },
        collections.map((name) => h("option", { value: name })),
      ),
      h("div.panes", null, content, this.preview),
    );
    this.render();
  }

  get values() {
    return Object.fromEntries(Object.entries(this.inputs).map(([name, control]) => [name, control.value]));
  }

  get isChanged() {
    return Object.keys(changesFrom(this.base.values, this.values)).length > 0;
  }

  typed() {
    if (this.isChanged) keepDraft(this.address, this.base, this.values);
    else dropDraft(this.address);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.render(), 120);
  }

  render() {
    const { content } = this.values;
    const text = content.slice(0, PREVIEW_CHARACTERS);
    put(
      this.preview,
      text.trim() ? markdown(text, this.targets) : h("p.muted", null, "The preview appears here."),
      text !== content && h("p.muted", null, "The preview ends here. The whole text is saved."),
    );
    put(this.state, this.isChanged && `Draft kept in this ${isLasting(this.address) ? "browser" : "tab"}`);
  }

  /** Whether the draft is gone. */
  discard() {
    if (this.isChanged && !confirm("Discard what you have typed?")) return false;
    dropDraft(this.address);
    return true;
  }

  cancel() {
    if (this.discard()) go(this.base.path ? noteHref(this.base.path) : href(""), { replace: true });
  }

  /** `hash` is the version to replace: the one that the typing began from, until the user has seen a newer. */
  async save({ hash = this.base.hash, asNew = !this.base.path } = {}) {
    if (!this.form.reportValidity()) return;
    if (!asNew && !this.isChanged) return this.cancel();
    const { values, base } = this;
    const update = { ...updateFor(base, values), if_match: hash };
    this.lock(true); // or what is typed while the server answers would go with the draft
    try {
      const note = await (asNew ? add(values, base.private) : write("update", update));
      dropDraft(this.address);
      const isPrivate = note.flags.includes("private");
      if (this.form.isConnected) go(noteHref(note.path), { replace: true, isPrivate });
      announce(note);
    } catch (error) {
      put(this.problem, await this.refusal(error)).scrollIntoView({ block: "nearest" });
      if (!this.form.isConnected) throw error;
    } finally {
      this.lock(false);
    }
  }

  lock(on) {
    for (const control of Object.values(this.inputs)) control.readOnly = on;
  }

  async refusal(error) {
    const said = (words, ...more) =>
      notice("failed", h("strong", null, "Not saved. "), words, " Your text is still here.", more);
    if (error.code === "exists") return said("That collection has a note with this title. Choose another title.");
    if (error.code === "not_found" && this.base.path) {
      const offer = button("Save as a new note", () => this.save({ asNew: true }));
      return said("This note has been moved or deleted.", h("div.row", null, offer));
    }
    const newer = error.code === "changed" && (await read("show", { ref: this.base.path }).catch(() => null));
    if (!newer) return said(error.message);
    if (newer.flags.includes("private")) {
      this.base.private = true;
      this.typed();
    }
    const theirs = baseOf(newer).values;
    // What the user left alone is not sent, so it would stay as the newer version has it.
    const mine = {
      ...theirs,
      ...Object.fromEntries(Object.entries(this.values).filter(([name, value]) => value !== this.base.values[name])),
    };
    const side = (label, { content, ...fields }) => ({ label, fields, content });
    const offers = [
      button("Replace it with mine", () => this.save({ hash: newer.hash })),
      button("Discard mine", () => this.discard() && refresh()),
    ];
    return [
      said(
        "This note has changed since you opened it.",
        " Copy in what you want of the newer version, then choose.",
        h("div.row", null, offers),
      ),
      sideBySide(side("Newer version", theirs), side("Yours", mine)),
    ];
  }
}

async function editorView(address, base, links) {
  if (!canWrite()) return { title: "Read only", node: empty("lock", "This key can only read") };
  if (base.private) makePrivate(address);
  const draft = draftAt(address);
  const { collections } = await outline();
  const editor = new Editor(
    address,
    draft?.base ?? base,
    draft?.values ?? base.values,
    targetsOf(base.path, links),
    collections,
  );
  const first = editor.inputs[editor.values.title ? "content" : "title"];
  return {
    title: base.path ? `Editing ${base.values.title}` : "New note",
    node: editor.form,
    isPrivate: base.private,
    shown: () => first.focus(),
  };
}

export function newView({ title = "" }) {
  return editorView(href("new", { title }), { values: { ...BLANK, title } }, []);
}

export async function editView({ ref }, signal) {
  // The note may be gone, or its name may now lead to another path, but what was typed must still be within reach.
  const draft = draftAt(href("edit", { ref }));
  let note;
  try {
    note = await read("show", { ref }, signal);
  } catch (error) {
    if (!draft || !["not_found", "ambiguous"].includes(error.code)) throw error;
    return editorView(draft.address, draft.base, []);
  }
  // A write never follows a path that is gone. But the very bytes that the typing began from show that the note moved.
  if (draft?.base.hash === note.hash) keepDraft(draft.address, { ...draft.base, path: note.path }, draft.values);
  const address = draft?.address ?? href("edit", { ref: note.path });
  return editorView(address, baseOf(note), await linksOf(note.path, signal));
}
