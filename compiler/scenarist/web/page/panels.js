// Everything but the board and the options: sides, piles and errors.

import { byId, make, picture, swatch } from "./dom.js";

function card({ id, name, picture: markup, copies }) {
  const made = make("span", { className: "held", title: name }, picture(markup), copies > 1 && make("b", {}, copies));
  made.classList.toggle("stack", copies > 1);
  if (id) made.dataset.things = id;
  return made;
}

function pile({ title, count, memory, cards }) {
  const heading = make("h3", {}, title, make("span", {}, count), memory && make("em", {}, memory));
  return make("div", { className: "pile" }, heading, make("div", { className: "cards" }, cards.map(card)));
}

function figure({ title, words, is_score }) {
  return make("div", { className: is_score ? "score" : "" }, make("dt", {}, title), make("dd", {}, words));
}

const isMemory = (shown) => shown.id === "remembered";

function panel(shown, state, piles = shown.piles) {
  const heading = shown.name && make("h2", {}, shown.colour && swatch(shown.colour), shown.name);
  if (heading) heading.dataset.things = shown.id;
  if (shown.id === state.seat) heading.append(make("small", {}, "you"));
  const made = make(
    "section",
    { className: "panel" },
    make("div", { className: "summary" }, heading, make("dl", {}, shown.figures.map(figure))),
    shown.notes.map((note) => make("p", {}, note)),
    make("div", { className: "piles" }, piles.map(pile)),
  );
  made.classList.toggle("memories", isMemory(shown));
  made.classList.toggle("deciding", shown.id === state.waiting_for);
  return made;
}

const hasContent = (shown) => shown.figures.length + shown.piles.length + shown.notes.length > 0;

// With a board, the viewer's own piles lie below it. Without one, the panels are the table.
export function showPanels(state) {
  const sides = state.sides.filter((side) => state.seats.includes(side.id) || hasContent(side));
  const shared = [state.table, ...state.others].filter(hasContent);
  const own = sides.find((side) => side.id === state.seat);
  const beside = [...shared.filter((shown) => !isMemory(shown)), ...sides, ...shared.filter(isMemory)].map((shown) => panel(shown, state, shown === own ? [] : shown.piles));
  const across = [...sides.filter((side) => side !== own), ...shared, ...(own ? [own] : [])];
  const isBare = !state.board && state.text && !across.some(hasContent);
  byId("panels").replaceChildren(...(state.board ? beside : []));
  byId("dock").replaceChildren(...(state.board && own ? own.piles.map(pile) : []));
  byId("spread").replaceChildren(
    ...(state.board ? [] : across.map((shown) => panel(shown, state))),
    ...(isBare ? [make("pre", {}, state.text)] : []),
  );
  byId("felt").style.backgroundColor = state.table.colour;
}

export function showProblems(problems) {
  const told = ({ message, where, excerpt, hint }) =>
    make("div", {}, make("b", {}, message), make("span", {}, where), excerpt && make("code", {}, excerpt), hint);
  byId("problems").replaceChildren(...problems.map(told));
}
