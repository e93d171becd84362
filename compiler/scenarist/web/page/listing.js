// Draws a menu: its question, and a button for each option.

import { closeUp, pieceOf } from "./close-up.js";
import { byId, capital, grouped, make, mark, picture } from "./dom.js";
import { makeLegible } from "./legible.js";
import { answers, isPass, merged, stacked, waysOf } from "./menus.js";
import { DONE, boxes } from "./ticking.js";

const FILTER_FROM = 12;
// A longer list names only the next part, which the question leads up to.
const MOST_IN_FULL = 6;
const frame = byId("prompt");
const all = (pieces) => (pieces.length === 2 ? "both" : `all ${pieces.length}`);

function pointing(button, things, own = things) {
  const point = (at, near) => () => {
    mark("pointed", at);
    closeUp(pieceOf(near));
  };
  button.onpointerenter = button.onfocus = point(things, own);
  button.onpointerleave = button.onblur = point([], []);
  return button;
}

function labelled(option, label = option.saying ?? option.label, copies = 1) {
  const words = make("span", { className: "words" }, capital(label));
  if (option.where && !label.includes(option.where)) words.append(" ", make("small", {}, option.where));
  if (copies > 1) words.append(" ", make("small", { className: "alike" }, `(one of ${copies})`));
  if (option.memory) words.append(" ", make("small", {}, make("em", {}, option.memory)));
  if (option.price) words.append(" ", make("small", { className: "price" }, option.price));
  for (const note of [option.about, option.warning].filter(Boolean)) words.append(" ", make("small", { className: "about" }, note));
  const made = make("button", { className: "option" }, option.picture && Object.assign(picture(option.picture), { ariaHidden: true }), words);
  return pointing(made, [option, ...(option.starts ?? [])].flatMap((one) => one.things), option.things);
}

function wayButton(chooser, [way, ...twins], isBrief, rivals = []) {
  const [option, more] = [way.at(-1), chooser.menu.along.length];
  const isWhole = Boolean(option.leads_to);
  const isRepeat = way.length === chooser.menu.picked.length;
  let label = isRepeat ? way.map((step) => step.label).join(" ") : option.label;
  if (option.ends) label = option.question + (more ? ` The same for ${more} more.` : "");
  if (isWhole && !(isBrief && (more || !option.saying))) label = option.leads_to + (more ? `, and the same for ${more} more` : "");
  // Two answers may read the same, and differ in a part that their words leave out.
  const rival = isWhole && rivals.find((other) => other !== way && other.at(-1).leads_to === option.leads_to);
  const apart = rival && way.find((step, place) => step.label !== rival[place]?.label);
  if (apart && !label.includes(apart.label)) label += ` (${apart.label})`;
  // The picture is of the last part that has one.
  const { picture } = way.findLast((step) => step.picture) ?? {};
  const made = labelled({ ...option, picture }, label, twins.length + 1);
  made.classList.toggle("leads-on", !isWhole);
  made.classList.toggle("pass", isPass(way));
  made.onclick = () => chooser.take(way);
  return made;
}

// The few ways to finish an option stand beneath it, so that any of them takes one click.
function withEnds(chooser, [way], button) {
  const ends = merged((way.at(-1).ends ?? []).map((rest) => [...way, ...rest])).map(([whole]) => {
    const last = whole.at(-1);
    const made = labelled({ ...last, where: null, things: whole.flatMap((part) => part.things) }, last.label);
    made.classList.add("end");
    return Object.assign(made, { title: capital(last.leads_to), onclick: () => chooser.take(whole) });
  });
  return ends.length ? make("div", { className: "ended" }, button, ends) : button;
}

function stackButton(words, pieces, onclick, isWhole) {
  const made = make("button", { className: `option stack-order${isWhole ? "" : " leads-on"}`, onclick }, make("span", { className: "words" }, words));
  return pointing(made, pieces.flatMap((piece) => piece.things));
}

// An order that needs nothing more can be given to a whole stack at once.
function orderForAll(chooser, ways) {
  const [[action, { where }], pieces] = [ways[0], ways.map(([, piece]) => piece)];
  return stackButton(`${capital(action.label)}: ${all(ways)} in ${where}`, pieces, () => chooser.take(ways[0], answers(pieces.slice(1))), true);
}

function stacksToPickUp(chooser) {
  const groups = stacked(waysOf(chooser.menu).filter((way) => !way.at(-1).saying));
  return grouped(groups, ([[, piece]]) => piece.stack).map((rivals) => {
    const pieces = rivals.toSorted((one, other) => other.length - one.length)[0].map(([, piece]) => piece);
    return stackButton(capital(`${all(pieces)} in ${pieces[0].where}`), pieces, () => chooser.hold(answers(pieces)));
  });
}

function sectionButtons(chooser, { ways, title }, isTitled) {
  const lines = merged(ways);
  const isBrief = lines.length > MOST_IN_FULL && !chooser.menu.targets;
  const forAll = stacked(ways.filter((way) => way.at(-1).saying));
  const hasEnds = ([way]) => Boolean(way.at(-1).ends);
  // In a long list they come first, so that the short options can share lines.
  const buttons = (isBrief ? lines.toSorted((one, other) => hasEnds(other) - hasEnds(one)) : lines).flatMap((twins) => [
    ...forAll.filter(([first]) => first === twins[0]).map((group) => orderForAll(chooser, group)),
    withEnds(chooser, twins, wayButton(chooser, twins, isBrief, lines.map(([first]) => first))),
  ]);
  const plain = buttons.filter((button) => !button.matches(".ended"));
  const isShort = lines.length > MOST_IN_FULL && plain.every((button) => button.textContent.length < 19);
  for (const button of plain) button.classList.toggle("short", isShort);
  return [isTitled && isBrief && make("h3", {}, capital(title)), ...buttons].filter(Boolean);
}

function optionButtons(chooser) {
  const { sections, also, instead = [] } = chooser.menu;
  const isLong = ({ ways }) => ways.length > MOST_IN_FULL;
  const ordered = sections.toSorted((one, other) => isLong(one) - isLong(other));
  const buttons = ordered.flatMap((section) => sectionButtons(chooser, section, sections.length > 1));
  if (instead.length) {
    const other = labelled(instead[0].at(-1), `Pick up ${instead[0].at(-1).label} instead`);
    buttons.push(Object.assign(other, { onclick: () => chooser.open(instead, 1, []) }));
  }
  const stacks = chooser.menu.source?.leads[0].parts.length > 1 ? [] : stacksToPickUp(chooser);
  // Stacks follow the first action that needs more, or else head the list of pieces.
  const first = buttons.findIndex((button) => button.matches(".leads-on, .ended"));
  const after = chooser.menu.targets && first >= 0 ? first + buttons[first].matches(".leads-on") : 0;
  // A piece whose every move is listed needs no second line.
  const finished = sections.flatMap(({ ways }) => ways).filter((way) => way.at(-1).leads_to || way.at(-1).ends);
  const followers = (also?.ways ?? []).filter(([action, piece]) => !finished.some((way) => way[0].answer === action.answer && way[1]?.answer === piece.answer));
  const following = followers.map((way) => withEnds(chooser, [way], wayButton(chooser, [way])));
  return [...(following.length ? [make("h3", {}, also.title), ...following, make("hr")] : []), ...buttons.toSpliced(after, 0, ...stacks)];
}

// The boxes, the button that takes the ticks, and the pass if there is one.
function tickingButtons(chooser) {
  const ways = waysOf(chooser.menu);
  const way = ways.find((one) => one.at(-1).answer === DONE);
  const done = way ? labelled({ ...way.at(-1), label: "done" }) : make("button", { className: "option", disabled: true }, "Done");
  Object.assign(done, { id: "done", onclick: () => chooser.take(way) }).classList.add("pass");
  return [...boxes(chooser.menu.prompt, labelled, chooser), done, ...ways.filter(isPass).map((pass) => wayButton(chooser, [pass]))];
}

// The pieces of the stack, each of which can be taken along or left.
function mates(chooser) {
  const [{ stack = [] }, hand] = [chooser.menu, chooser.hand];
  const chip = (words, isOn, pieces) =>
    make("button", { className: "mate", ariaPressed: String(isOn), onclick: () => chooser.hold(pieces) }, words);
  const chips = stack.map(({ answer, label, things }) => {
    const isOn = hand.includes(answer);
    return pointing(chip(label, isOn, isOn ? hand.filter((piece) => piece !== answer) : [...hand, answer]), things);
  });
  const isAll = hand.length === stack.length;
  const whole = chip(capital(all(stack)), isAll, isAll ? hand.slice(0, 1) : [...new Set([...hand, ...answers(stack)])]);
  return stack.length > 1 && make("div", { id: "mates", role: "group", ariaLabel: "Pieces that take this order" }, whole, chips);
}

function heading(chooser) {
  const { prompt: { question, name, side, ticking, budget }, along } = chooser.menu;
  const whose = side === chooser.seat ? "" : ` (for ${chooser.sides.find(({ id }) => id === side).name})`;
  const words = along.length && chooser.hand.length ? `${along.length + 1} together, from ${chooser.menu.picked[1].where}` : (question ?? name);
  const back = chooser.trail.length > 1 && make("button", { id: "back", title: "Back (Esc)", onclick: () => chooser.back() }, "Back");
  const count = ticking && make("small", { id: "ticked" }, `Tick ${ticking.amount}: ${ticking.ticked} so far`);
  return make("div", { className: "asking" }, make("h2", {}, capital(words) + whose, count, budget && make("small", { id: "budget" }, budget)), back);
}

function filter(buttons) {
  const field = make("input", { id: "filter", type: "search", placeholder: `Find among ${buttons.length} options`, ariaLabel: "Find an option" });
  field.oninput = () => {
    const words = field.value.toLowerCase().split(/\s+/);
    for (const button of buttons) button.hidden = !words.every((word) => button.textContent.toLowerCase().includes(word));
  };
  return field;
}

export function showMenu(chooser) {
  const { menu, advice } = chooser;
  if (!menu) return frame.replaceChildren();
  const { ticking } = menu.prompt;
  const before = frame.querySelector(".options:has([role=checkbox])");
  const [scrolled, focused] = [before?.scrollTop, before && document.activeElement.dataset.box];
  const sought = before ? byId("filter")?.value : "";
  const buttons = [...(ticking ? tickingButtons(chooser) : optionButtons(chooser)), ...(menu.passes ?? []).map((way) => wayButton(chooser, [way]))];
  const passes = buttons.filter((button) => button.matches(".pass"));
  const list = make("div", { className: "options" }, buttons.filter((button) => !passes.includes(button)));
  const hint = advice && make("button", { className: "option advice", onclick: () => chooser.answer(answers(advice), []) }, `Hint: ${advice.at(-1).saying}`);
  const options = [...list.querySelectorAll(":scope > :is(.option, .ended)")];
  const field = options.length >= FILTER_FROM && filter(options);
  const isStuck = !buttons.length && make("p", {}, "No order suits all of these. Leave some behind.");
  frame.replaceChildren(...[heading(chooser), hint, mates(chooser), field, isStuck, list, ...passes].filter(Boolean));
  makeLegible(...list.querySelectorAll("svg"));
  if (ticking) {
    if (field && sought) Object.assign(field, { value: sought }).oninput();
    list.scrollTop = scrolled ?? 0;
    options.find((box) => box.dataset.box === focused)?.focus({ preventScroll: true });
  }
  if (document.body.classList.contains("by-keyboard") && document.activeElement === document.body) {
    frame.querySelector(".option:enabled")?.focus({ preventScroll: true });
  }
}

// The arrow keys walk the options, from wherever nothing else has a use for them.
addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...frame.querySelectorAll("input, .mate, .option:enabled:not([hidden], [hidden] *)")];
  const isFree = event.target.matches("body, #prompt *, #helps button, #open-rules");
  if (!step || !isFree || !stops.length || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  const place = stops.indexOf(document.activeElement);
  stops.at(place < 0 ? Math.min(step, 0) : (place + step) % stops.length).focus();
});
