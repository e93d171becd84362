// The board: showing it, and zooming and panning by mouse, touch and keyboard.

import { closeUp } from "./close-up.js";
import { byId, grouped, picture } from "./dom.js";
import { makeLegible } from "./legible.js";

const frame = byId("board");
const DRAG = 6;
// A small board is not blown up beyond this many pixels for each of its units.
const LARGEST_FIT = 1.7;
const CLOSEST = 3;
// A board that fits only below the first of these scales is shown in part, at up to the second.
const [LEAST_FIT, PART] = [0.28, 0.5];

let shown = "";
let whole = null;
let letteredAt = 0;
// Each piece's markup as it came, before its words were fitted.
const looks = new WeakMap();
// The same for each part of a layer.
const sources = new WeakMap();
// The centre and the scale; null while the whole board is fitted in.
let camera = null;
// Once the player has zoomed or panned, the camera is theirs.
let isSteered = false;

function fitted() {
  const scale = Math.min(frame.clientWidth / whole.width, frame.clientHeight / whole.height, LARGEST_FIT);
  return { x: whole.x + whole.width / 2, y: whole.y + whole.height / 2, scale };
}

function aim() {
  if (!whole || !frame.clientWidth || !frame.clientHeight) return;
  const { x, y, scale } = camera ?? fitted();
  const [width, height] = [frame.clientWidth / scale, frame.clientHeight / scale];
  frame.firstChild.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  frame.classList.toggle("zoomed", camera !== null);
  if (scale !== letteredAt) makeLegible(frame.firstChild);
  letteredAt = scale;
  byId("open-key").hidden = !frame.querySelector(".illegible:not(.faint)");
}

// Where the whole board would be too small to read, shows the part that matters now.
export function attend() {
  // As a rule of the style sheet, this would have the whole board restyled at every change.
  frame.classList.toggle("aiming", Boolean(frame.querySelector(".picked") && frame.querySelector(".place.offered")));
  if (!whole || !frame.clientHeight) return;
  if (!isSteered) camera = fitted().scale < LEAST_FIT ? onWhatMatters() : null;
  aim();
}

function onWhatMatters() {
  const toBoard = frame.firstChild.getScreenCTM().inverse();
  const corners = [...frame.querySelectorAll(".offered, .picked, .lit")].flatMap((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [new DOMPoint(left, top), new DOMPoint(right, bottom)].map((point) => point.matrixTransform(toBoard));
  });
  if (!corners.length) return camera ?? { ...fitted(), scale: LEAST_FIT };
  const span = (axis) => [Math.min, Math.max].map((end) => end(...corners.map((point) => point[axis])));
  const [[left, right], [top, bottom]] = [span("x"), span("y")];
  const scale = within(0.9 * Math.min(frame.clientWidth / (right - left), frame.clientHeight / (bottom - top)), LEAST_FIT, PART);
  const centred = (wanted, start, length, room) => start + length / 2 + within(wanted - start - length / 2, -Math.max(0, length - room) / 2, Math.max(0, length - room) / 2);
  const x = centred((left + right) / 2, whole.x, whole.width, frame.clientWidth / scale);
  return { x, y: centred((top + bottom) / 2, whole.y, whole.height, frame.clientHeight / scale), scale };
}

const within = (figure, low, high) => Math.max(low, Math.min(high, figure));

function pan(across, down) {
  if (!camera) return;
  isSteered = true;
  camera.x = within(camera.x - across / camera.scale, whole.x, whole.x + whole.width);
  camera.y = within(camera.y - down / camera.scale, whole.y, whole.y + whole.height);
  aim();
}

// Keeps the point under (left, top) of the window where it is; by default, the middle.
function zoom(factor, left, top) {
  if (!whole) return;
  isSteered = true;
  const box = frame.getBoundingClientRect();
  const across = left === undefined ? 0 : left - box.left - box.width / 2;
  const down = top === undefined ? 0 : top - box.top - box.height / 2;
  const before = camera ?? fitted();
  const scale = Math.min(before.scale * factor, CLOSEST);
  const shift = 1 / before.scale - 1 / scale;
  camera = scale <= fitted().scale * 1.001 ? null : { x: before.x + across * shift, y: before.y + down * shift, scale };
  aim();
}

const piecesNow = () => [...frame.querySelectorAll(".piece")];
const placing = (piece) => piece.parentNode.transform.baseVal.consolidate().matrix;
const placeOf = (piece) => piece.closest("[data-place]").dataset.place;

function slide(piece, old) {
  const [from, to] = [placing(old), placing(piece)];
  if (from.e === to.e && from.f === to.f) return;
  const start = `translate(${(from.e - to.e) / to.a}px, ${(from.f - to.f) / to.a}px)`;
  piece.animate({ transform: [start, "none"] }, { duration: 350, easing: "ease-out" });
}

// Pieces slide from where they were and others fade in, so that the eye finds what has changed.
// They are matched by their looks alone: an id says nothing of which piece it was a moment ago.
function animate(before) {
  if (!before.length || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const alike = new Map();
  for (const old of before) alike.set(looks.get(old), [...(alike.get(looks.get(old)) ?? []), old]);
  const arrivals = piecesNow().filter((piece) => {
    const olds = alike.get(looks.get(piece)) ?? [];
    const stayed = olds.findIndex((old) => placeOf(old) === placeOf(piece));
    if (stayed >= 0) slide(piece, olds.splice(stayed, 1)[0]);
    return stayed < 0;
  });
  for (const piece of arrivals) {
    const olds = alike.get(looks.get(piece)) ?? [];
    if (new Set(olds.map(placeOf)).size === 1) slide(piece, olds.pop());
    else piece.animate({ opacity: [0.2, 1] }, 500);
  }
}

// A move changes little, so whatever is drawn as before stays, and need not be laid out again. Pieces are always new.
function redraw(fresh) {
  const [old, names] = [frame.firstChild, (svg) => [...svg.children].map((layer) => layer.classList[0]).join()];
  for (const part of fresh.querySelectorAll(":scope > g > *")) sources.set(part, part.outerHTML);
  if (!old || names(old) !== names(fresh)) return frame.replaceChildren(fresh);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  [...fresh.children].forEach((layer, depth) => {
    const kept = old.children[depth];
    if (layer.matches(".pieces, .key, :not(g[class])")) return kept.replaceWith(layer);
    const spare = new Map(grouped([...kept.children], (part) => sources.get(part)).map((alike) => [sources.get(alike[0]), alike]));
    const parts = [...layer.children].map((part) => spare.get(sources.get(part))?.shift() ?? part);
    for (const part of [...spare.values()].flat()) part.remove();
    let next = kept.firstChild;
    for (const part of parts) {
      if (part === next) next = next.nextSibling;
      else kept.insertBefore(part, next);
    }
  });
}

export function showBoard(markup) {
  document.body.classList.toggle("boardless", !markup);
  if (markup === shown) return;
  const before = piecesNow();
  shown = markup;
  closeUp(null);
  if (markup) redraw(picture(markup));
  else frame.replaceChildren();
  const box = frame.firstChild?.viewBox.baseVal;
  whole = box ? { x: box.x, y: box.y, width: box.width, height: box.height } : null;
  for (const piece of piecesNow()) looks.set(piece, piece.innerHTML);
  letteredAt = 0;
  aim();
  animate(before);
}

const fingers = new Map();
let dragged = 0;

frame.addEventListener("pointerdown", (event) => {
  if (!fingers.size) dragged = 0;
  fingers.set(event.pointerId, event);
});

addEventListener("pointermove", (event) => {
  const last = fingers.get(event.pointerId);
  if (!last) return;
  const other = [...fingers.values()].find((finger) => finger !== last);
  const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
  fingers.set(event.pointerId, event);
  dragged += Math.hypot(across, down);
  if (other) {
    const gap = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) || 1;
    zoom(gap(event) / gap(last), other.clientX, other.clientY);
  } else if (dragged > DRAG) {
    pan(across, down);
  }
});

for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, (event) => fingers.delete(event.pointerId));

// The end of a drag is not a click.
frame.addEventListener("click", (event) => camera && dragged > DRAG && event.stopPropagation(), true);

frame.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-within(event.deltaY, -100, 100) / 400), event.clientX, event.clientY);
}, { passive: false });

const KEYS = {
  "+": () => zoom(1.4),
  "=": () => zoom(1.4),
  "-": () => zoom(1 / 1.4),
  0: () => zoom(0),
  ArrowLeft: () => pan(80, 0),
  ArrowRight: () => pan(-80, 0),
  ArrowUp: () => pan(0, 80),
  ArrowDown: () => pan(0, -80),
};

frame.addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
});

byId("zoom-in").onclick = KEYS["+"];
byId("zoom-out").onclick = KEYS["-"];
byId("zoom-fit").onclick = KEYS[0];
new ResizeObserver(attend).observe(frame);
