// The rules of the game, in their dialog.

import { byId, capital, make } from "./dom.js";

export function showRules({ title, by, description, sections }) {
  const section = ({ title, items }) =>
    make("section", {}, make("h3", {}, title), make("ul", {}, items.map((item) => make("li", {}, capital(item)))));
  byId("rules-text").replaceChildren(
    make("h2", {}, title),
    make("p", { className: "credit" }, by.length ? `By ${by.join("; ")}` : ""),
    make("p", {}, description),
    ...sections.map(section),
  );
  byId("rules").showModal();
}
