// Shows the pieces of one place at a size that can be read, while it is pointed at; or those of every place, in a list.

import { byId, make, thingsOf } from "./dom.js";
import { makeLegible } from "./legible.js";

const [board, tray] = [byId("board"), byId("close-up")];
// A piece that is at least this many pixels wide can be read where it stands.
const LEGIBLE = 44;

export const pieceOf = (things) =>
  [...board.querySelectorAll("[data-things]")].find((element) => thingsOf(element).some((thing) => things.includes(thing)));

// The copy is only a picture: it must not be taken for the piece itself.
function enlarged(piece) {
  const made = board.firstChild.cloneNode(false);
  made.removeAttribute("class");
  made.setAttribute("viewBox", "-56 -54 112 124");
  made.append(...piece.cloneNode(true).children);
  return made;
}

// `element` is a piece, a place or nothing.
export function closeUp(element) {
  const id = element?.closest("[data-place]")?.dataset.place ?? element?.dataset.things;
  const group = [...board.querySelectorAll("[data-place]")].find((one) => one.dataset.place === id);
  const pieces = [...(group?.querySelectorAll(".piece") ?? [])];
  const isCrowded = pieces.length > 1 && pieces[0].getBoundingClientRect().width < LEGIBLE;
  if (!isCrowded && !group?.querySelector(".illegible")) return tray.replaceChildren();
  const name = [...board.querySelectorAll(".place")].find((place) => place.dataset.things === id).textContent;
  tray.replaceChildren(make("b", {}, name.split("\n")[0]), ...pieces.map(enlarged));
  makeLegible(...tray.querySelectorAll("svg"));
  const whole = board.getBoundingClientRect();
  tray.classList.toggle("low", group.getBoundingClientRect().top < whole.top + tray.offsetHeight + 20);
}

// Each place that has pieces or words of its own. Those with pieces come first.
byId("open-key").onclick = () => {
  const groups = new Map([...board.querySelectorAll("[data-place]")].map((group) => [group.dataset.place, group]));
  const places = [...board.querySelectorAll(".place")].filter(({ dataset }) => dataset.words || groups.has(dataset.things));
  const isBare = ({ dataset }) => !groups.has(dataset.things);
  const told = ({ dataset, textContent }) => {
    const [[plain, ...notes], written] = [textContent.split("\n"), dataset.words?.split("|") ?? []];
    const name = written.find((line) => line.startsWith(plain)) ?? plain;
    const words = new Set([...written, ...notes].filter((line) => line !== name));
    const pieces = [...(groups.get(dataset.things)?.querySelectorAll(".piece") ?? [])];
    return make("section", {}, make("p", {}, make("b", {}, name), [...words].map((line) => make("small", {}, line))), pieces.map(enlarged));
  };
  byId("key-text").replaceChildren(...places.toSorted((one, other) => isBare(one) - isBare(other)).map(told));
  byId("key").showModal();
  makeLegible(...byId("key-text").querySelectorAll("svg"));
};

board.addEventListener("pointerover", (event) => closeUp(event.target.closest("[data-things]")));
// A finger leaves as soon as it has tapped, so its close-up stays until the next tap.
board.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && closeUp(null));
