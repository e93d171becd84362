// Everything but the board, the options and the log: sides, piles, the spotlight and errors.

import { byId, grouped, make, mark, picture, swatch } from "./dom.js";
import { makeLegible } from "./legible.js";

// In a longer pile, or one that lies face down, cards that look alike are stacked.
const LONGEST_ROW = 6;

const copiesIn = (cards) => cards.reduce((sum, one) => sum + one.copies, 0);

function card(alike) {
  const [{ name, picture: markup }] = alike;
  const [copies, ids] = [copiesIn(alike), alike.map(({ id }) => id).filter(Boolean)];
  const made = make("span", { className: "held", title: name }, picture(markup), copies > 1 && make("b", {}, copies), make("small", {}, name.split("\n")[0]));
  made.classList.toggle("stack", copies > 1);
  if (ids.length) made.dataset.things = ids.join("|");
  return made;
}

function pile({ title, count, memory, cards }) {
  const heading = make("h3", {}, title, make("span", {}, count), memory && make("em", {}, memory));
  const stacks = !memory && (cards.length > LONGEST_ROW || cards.every(({ id }) => !id)) ? grouped(cards, ({ name, picture }) => name + picture) : cards.map((one) => [one]);
  return make("div", { className: count ? "pile" : "pile empty" }, heading, make("div", { className: "cards" }, stacks.map(card)));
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

const copiesStacked = (one) => pile({ ...one, cards: grouped(one.cards, ({ id }) => id).map((alike) => ({ ...alike[0], copies: copiesIn(alike) })) });

const spotlight = ({ spotlight: words, figures, piles }) =>
  make("section", {}, make("div", { className: "summary" }, make("h2", {}, words), make("dl", {}, figures.map(figure))), make("div", { className: "piles" }, piles.map(copiesStacked)));

// On a phone the panels lie below the first screen, so this line keeps the scores in sight.
function scores(table, sides) {
  const told = ({ title, words }) => make("span", {}, title, " ", make("b", {}, words));
  const scored = sides.map((side) => [side, side.figures.find(({ is_score }) => is_score)]).filter(([, score]) => score);
  return [
    ...table.figures.slice(0, 1).map(told),
    ...scored.map(([{ colour, name }, score]) => make("span", { title: name }, swatch(colour), told(scored.length > 2 ? { ...score, title: "" } : score))),
  ];
}

const hasContent = (shown) => shown.figures.length + shown.piles.length + shown.notes.length > 0;

// A card whose own words are too small gets its name beneath it, as does a piece in the spotlight that has none.
function fitCards() {
  const cards = [...document.querySelectorAll("main .held")];
  makeLegible(...cards.map((held) => held.firstChild));
  for (const held of cards) held.classList.toggle("captioned", held.matches(":has(.illegible), #spotlight :not(:has(text:not(.tag text)))"));
}

// A hand is a pile that some side has been seen to hold face down.
const hands = new Set();

// With a board, the viewer's own piles lie below it. Without one, the panels are the table, and only the hand lies below.
export function showPanels(state) {
  const lit = [state.table, ...state.sides, ...state.others].filter((shown) => shown.spotlight);
  const sides = state.sides.filter((side) => state.seats.includes(side.id) || hasContent(side));
  const shared = [state.table, ...state.others.filter((shown) => !shown.spotlight)].filter(hasContent);
  const own = sides.find((side) => side.id === state.seat);
  for (const { title, cards } of sides.flatMap((side) => (side === own ? [] : side.piles))) {
    if (cards.some(({ id }) => !id)) hands.add(title);
  }
  const hand = own?.piles.findLast(({ title }) => hands.has(title)) ?? own?.piles.at(-1);
  const docked = state.board ? (own?.piles ?? []) : [hand].filter(Boolean);
  const drawn = (shown) => panel(shown, state, shown.piles.filter((one) => !docked.includes(one)));
  const beside = [...shared.filter((shown) => !isMemory(shown)), ...sides, ...shared.filter(isMemory)];
  const across = [...sides.filter((side) => side !== own), ...shared.filter((shown) => !isMemory(shown)), ...(own ? [own] : []), ...shared.filter(isMemory)];
  const isBare = !state.board && state.text && !across.some(hasContent);
  byId("spotlight").replaceChildren(...lit.map(spotlight));
  byId("scores").replaceChildren(...scores(state.table, sides));
  byId("panels").replaceChildren(...(state.board ? beside.map(drawn) : []));
  byId("dock").replaceChildren(...docked.map(pile));
  byId("spread").replaceChildren(...(state.board ? [] : across.map(drawn)), ...(isBare ? [make("pre", {}, state.text)] : []));
  byId("felt").style.backgroundColor = state.table.colour;
  mark("lit", lit.map(({ id }) => id));
  fitCards();
}

addEventListener("resize", fitCards);

export function showProblems(problems) {
  const told = ({ message, where, excerpt, hint }) =>
    make("div", {}, make("b", {}, message), make("span", {}, where), excerpt && make("code", {}, excerpt), hint);
  byId("problems").replaceChildren(...problems.map(told));
}
