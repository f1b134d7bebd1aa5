// What a link in a note becomes. An address leaves the page only if it is http, https or mailto, and never by itself.

import { read } from "./api.js";
import { h } from "./dom.js";
import { stem } from "./format.js";
import { icon } from "./icons.js";
import { picturesOf } from "./images.js";
import { href, noteHref } from "./routes.js";
import { canWrite, scope } from "./session.js";

const ANY_SCHEME = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;
const SAFE_SCHEME = /^(?:https?:\/\/|mailto:)/i;
const MOST_LINKS = 100_000;

/** Where the server says that each link of a note leads. An archived note can still be opened, so it counts. */
export async function linksOf(path, signal) {
  return (await read("links", { ref: path, ...scope(), archived: true, limit: MOST_LINKS }, signal)).results;
}

/** Where a link to no note leads: to writing that note, for whoever may. */
export function pendingHref(target) {
  return canWrite() ? href("new", { title: stem(target) }) : href("search", { text: stem(target) });
}

function outside(address, ...label) {
  if (!SAFE_SCHEME.test(address)) return h("span.inert", { title: address || null }, label);
  return h("a.outside", { href: address, title: address, target: "_blank", rel: "noopener noreferrer" }, label);
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function splitAt(text, mark) {
  const at = text.indexOf(mark);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

function targetAndAnchor(address) {
  return splitAt(address, "#").map((part) => decoded(part.replace(/\\([^\w\s]|_)/g, "$1")));
}

/** A target in the note at `path`, as `show` takes it: that knows no `./` or `../`. */
function refOf(target, path) {
  if (!/^\.\.?\//.test(target)) return target;
  const steps = (path ?? "").split("/").slice(0, -1);
  for (const step of target.split("/")) {
    if (step === ".." && steps.length && steps.at(-1) !== "..") steps.pop();
    else if (step !== ".") steps.push(step);
  }
  return steps.join("/");
}

/** Makes the links of the note at `path`. One that `links` hides, or lacks as in a draft, is looked up when followed. */
export function targetsOf(path, links) {
  const known = new Map(links.map((link) => [`${link.form} ${link.target}`, link]));
  const picture = picturesOf(path);

  function within(anchor, label) {
    return path ? h("a", { href: noteHref(path, anchor) }, label) : h("span", null, label);
  }

  function toNote(form, target, anchor, label) {
    if (!target) return within(anchor, label);
    const link = known.get(`${form} ${target}`);
    if (link?.status === "file")
      return h("span.attachment", { title: `${target} is not a note` }, icon("folder"), label);
    if (link?.status !== "pending") return h("a", { href: noteHref(link?.path ?? refOf(target, path), anchor) }, label);
    return h("a.pending", { href: pendingHref(target), title: "No such note yet" }, label);
  }

  return {
    within,
    wiki(text, isEmbed) {
      const [place, label] = splitAt(text.replace("\\|", "|"), "|");
      const [target, anchor] = splitAt(place, "#").map((part) => part.trim());
      const isSize = isEmbed && /^\d+(x\d+)?$/.test(label);
      const node = toNote("wiki", target, anchor, (!isSize && label) || [target, anchor].filter(Boolean).join(" › "));
      if (isEmbed && node.matches("a")) {
        node.classList.add("attachment");
        node.prepend(icon("note"));
      }
      return isEmbed ? picture(node, "wiki", target, { alt: node.textContent, width: isSize && parseInt(label) }) : node;
    },
    markdown(address, label) {
      if (ANY_SCHEME.test(address)) return outside(address, label);
      const [target, anchor] = targetAndAnchor(address);
      return toNote("markdown", target, anchor, label);
    },
    image(address, label) {
      const node = outside(address, icon("image"), label || address.split(/[?#]/)[0].split("/").at(-1) || "Image");
      node.classList.add("attachment");
      if (ANY_SCHEME.test(address)) return node;
      return picture(node, "markdown", targetAndAnchor(address)[0], { alt: node.textContent });
    },
    /** A bare path or id, under a key that holds one. Null for any other text. */
    bare(text) {
      const link = known.get(`path ${text}`);
      return link?.path ? h("a", { href: noteHref(link.path) }, link.title) : null;
    },
  };
}

/** Bring a heading, block or footnote into view. Obsidian names a heading by its words, and GitHub by a slug. */
export function reveal(root, anchor) {
  const folded = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}^]/gu, "");
  const wanted = folded(anchor.split("#").at(-1));
  const found = [...root.querySelectorAll("[data-anchor]")].find((node) => folded(node.dataset.anchor) === wanted);
  const block = found?.matches("span") ? found.parentElement : found;
  block?.scrollIntoView({ block: "start" });
  block?.classList.add("revealed");
}
