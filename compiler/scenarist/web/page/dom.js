// Makers of elements. Words always go in as text; only the server's own SVG is ever parsed.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

export function picture(markup) {
  return document.importNode(new DOMParser().parseFromString(markup, "image/svg+xml").documentElement, true);
}

// The name of a square, such as c4, stays as it is on the board.
export const capital = (words) => words.replace(/^\p{Ll}(?!\p{L}?\d)/u, (first) => first.toUpperCase());

export const thingsOf = (element) => element.dataset.things.split("|");

// Gives a class to whatever stands for one of these things, and takes it from the rest.
export function mark(name, things) {
  const wanted = new Set(things);
  for (const element of document.querySelectorAll("[data-things]")) {
    element.classList.toggle(name, thingsOf(element).some((thing) => wanted.has(thing)));
  }
}

export function swatch(colour) {
  const dot = make("span", { className: "swatch" });
  dot.style.background = colour;
  return dot;
}

let fading;
export function toast(words) {
  byId("toast").textContent = words;
  clearTimeout(fading);
  fading = setTimeout(() => byId("toast").replaceChildren(), 6000);
}

// Lists of the items that have the same key, in the order of their first.
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}
