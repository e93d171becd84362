// The rules of the game, in their dialog.

import { byId, capital, make } from "./dom.js";

const ruled = (rulings) => rulings.map((words) => make("span", { className: "ruling" }, `Ruling: ${words}`));

function entry({ lead, text, rulings, depth }) {
  const made = make("p", {}, lead && make("b", {}, `${lead} `), capital(text), ruled(rulings));
  if (depth !== null) Object.assign(made, { className: "step" }).style.marginLeft = `${1.1 * (depth + 1)}em`;
  return made;
}

function table({ rows, rulings }) {
  const line = (cells, number) => {
    const made = make("tr", {}, cells.map((words) => make(number ? "td" : "th", {}, words)));
    made.classList.toggle("total", cells[0].endsWith(":"));
    made.lastChild.append(...ruled(rulings[number]));
    return made;
  };
  return make("div", { className: "grid", tabIndex: 0 }, make("table", {}, rows.map(line)));
}

export function showRules({ title, description, sections }) {
  const shown = sections.map(({ title: heading, parts }) =>
    make("section", {}, make("h3", {}, heading), parts.map((part) => (part.rows ? table(part) : entry(part)))),
  );
  const link = (section) => make("button", { onclick: () => section.scrollIntoView() }, section.firstChild.textContent);
  const contents = shown.length > 4 && make("nav", { ariaLabel: "Contents" }, shown.map(link));
  byId("rules-text").replaceChildren(make("h2", {}, title), make("p", {}, description), contents || "", ...shown);
  byId("rules").showModal();
}
