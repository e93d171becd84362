// The log. A reply brings only its last lines; earlier ones are fetched when they are asked for.

import { byId, make, toast } from "./dom.js";
import { ask } from "./server.js";

const list = byId("log");
const TELLS_A_ROLL = /\broll(s|ed|ing)?\b/i;

// `first` is the number, in the whole log, of the first of these lines.
let shown = { lines: [], first: 0, newFrom: 0, query: "" };

function draw() {
  const { lines, first, newFrom } = shown;
  const lastRoll = lines.findLastIndex((line) => TELLS_A_ROLL.test(line));
  while (list.children.length > lines.length) list.lastChild.remove();
  lines.forEach((line, number) => {
    const item = list.children[number] ?? list.appendChild(make("li"));
    if (item.textContent !== line) item.textContent = line;
    item.classList.toggle("new", first + number >= newFrom);
    item.classList.toggle("roll", number === lastRoll);
  });
  byId("earlier").hidden = first === 0;
}

const toEnd = () => byId("story").scrollTo(0, byId("story").scrollHeight);

// `query` says whose log it is, if not the seat's own.
export function showLog({ log, log_from, new_from }, query = "") {
  const [before, kept] = [shown, log_from - shown.first];
  const goesOn = query === shown.query && kept > 0 && shown.lines[kept] === log[0];
  const lines = goesOn ? [...shown.lines.slice(0, kept), ...log] : log;
  shown = { lines, first: goesOn ? shown.first : log_from, newFrom: new_from, query };
  draw();
  if (lines.length !== before.lines.length || lines.at(-1) !== before.lines.at(-1) || shown.first !== before.first) toEnd();
}

byId("earlier").onclick = async () => {
  const [before, story] = [shown, byId("story")];
  const earlier = await ask(`log/${shown.first}${shown.query}`).catch((problem) => toast(problem.message));
  if (!earlier || shown !== before) return;
  const fromEnd = story.scrollHeight - story.scrollTop;
  shown = { ...shown, lines: [...earlier.log, ...shown.lines], first: earlier.log_from };
  draw();
  story.scrollTop = story.scrollHeight - fromEnd;
};

// The log shrinks and grows as the options do, and its last line must stay in sight.
new ResizeObserver(toEnd).observe(byId("story"));
