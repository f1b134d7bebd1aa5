// A note's own pictures. They are fetched with the key, which an <img> cannot send, once they are scrolled to.

import { readBytes } from "./api.js";
import { h } from "./dom.js";
import { session } from "./session.js";

const PICTURE = /\.(?:png|jpe?g|gif|webp|avif)$/i;

async function show(name, bytes, attributes) {
  let address;
  try {
    address = URL.createObjectURL(await bytes);
    const picture = h("img.picture", { src: address, ...attributes });
    await picture.decode();
    name.replaceWith(picture);
  } catch (error) {
    name.title = error.message;
  } finally {
    if (address) URL.revokeObjectURL(address);
  }
}

/** For the note at `path`: has `name`, the node that names a picture, give way to it. If it cannot, the name stays. */
export function picturesOf(path) {
  const fetched = new Map(); // the editor's preview is made again at every key
  return (name, form, target, attributes) => {
    if (!PICTURE.test(target) || !session.me?.private) return name;
    const watcher = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      const key = `${form} ${target}`;
      if (!fetched.has(key)) fetched.set(key, readBytes("image", { target, note: path, form }));
      show(name, fetched.get(key), attributes);
    });
    watcher.observe(name);
    return name;
  };
}
