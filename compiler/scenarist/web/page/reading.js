// Tells what a thing is. A card or a tile is shown large.

import { byId, make } from "./dom.js";
import { makeLegible } from "./legible.js";

const reader = byId("details");

// `element` is a card, a piece, a place or nothing.
export function read(element) {
  const told = element?.title ?? element?.querySelector("title")?.textContent;
  if (!told) return reader.replaceChildren();
  const [name, ...notes] = told.split("\n");
  const face = element.matches(".held") && element.querySelector("svg").cloneNode(true);
  reader.replaceChildren(...[face, make("div", {}, make("b", {}, name), notes.map((note) => make("p", {}, note)))].filter(Boolean));
  // It keeps clear of what was pointed at.
  const [box, felt] = [element.getBoundingClientRect(), byId("felt").getBoundingClientRect()];
  const isAbove = box.top - reader.offsetHeight - 8 > Math.max(felt.top, 0);
  reader.style.top = `${Math.min(isAbove ? box.top - reader.offsetHeight - 8 : box.bottom + 8, innerHeight - reader.offsetHeight)}px`;
  reader.style.left = `${Math.max(6, Math.min(box.left + (box.width - reader.offsetWidth) / 2, innerWidth - reader.offsetWidth - 6))}px`;
  if (face) makeLegible(face);
}

addEventListener("pointerdown", () => read(null));
addEventListener("scroll", (event) => event.target.id !== "story" && read(null), true);
