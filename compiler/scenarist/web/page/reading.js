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
  // Under the hand there is only the log, where above it there may be places to choose.
  const isLow = reader.classList.toggle("low", Boolean(element.closest("#dock")) && felt.bottom < innerHeight - 100);
  const isAbove = !isLow && box.top - reader.offsetHeight - 8 > Math.max(felt.top, 0);
  reader.style.top = `${Math.min(isAbove ? box.top - reader.offsetHeight - 8 : box.bottom + 8, innerHeight - reader.offsetHeight)}px`;
  reader.style.left = `${Math.max(6, Math.min(box.left + (box.width - reader.offsetWidth) / 2, innerWidth - reader.offsetWidth - 6))}px`;
  if (face) makeLegible(face);
}

// A tap on it only closes it, and does not reach what lies beneath.
reader.onclick = () => read(null);
addEventListener("pointerdown", (event) => reader.contains(event.target) || read(null));
addEventListener("scroll", (event) => event.target === document && read(null), true);
