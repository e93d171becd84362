// Keeps the page in step with the game.

import { showBoard } from "./board.js";
import { Chooser } from "./choosing.js";
import { byId, make, swatch, toast } from "./dom.js";
import { showLog } from "./log.js";
import { showPanels, showProblems } from "./panels.js";
import { Review } from "./review.js";
import { showRules } from "./rules.js";
import { NoSeat, Refusal, ask } from "./server.js";

const RETRY_AFTER = 2000;
// The second half of a double click must not answer the question that follows.
const isSecondClick = (event) => event.detail > 1 && performance.now() - answeredAt < 500;

let state = null;
let isBusy = false;
let answeredAt = -Infinity;

// One request at a time. The job may give another, to run once this one has ended.
async function attempt(job) {
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  let next;
  try {
    next = await job();
  } catch (problem) {
    toast(problem instanceof Refusal || problem instanceof NoSeat ? problem.message : "The server did not answer.");
  } finally {
    document.body.ariaBusy = isBusy = false;
  }
  if (next) await next();
}

const act = (deed, parts) => attempt(async () => {
  const reply = await ask(deed, { token: state.token, parts });
  answeredAt = performance.now();
  sessionStorage.removeItem(location.pathname);
  await show(reply);
});

const chooser = new Chooser(attempt, (parts) => act("choose", parts));

const review = new Review(showPosition);

function showPosition(position, query) {
  showBoard(position.board);
  showPanels({ ...position, seat: state.seat });
  showLog(position, query);
}

function showStatus() {
  const waited = state.sides.find((side) => side.id === state.waiting_for);
  let words = state.ending ?? "The game has stopped.";
  if (!state.is_over) words = state.prompt ? `Your move, ${waited.name}` : `Waiting for ${waited.name}`;
  if (state.is_thinking) words = `The bot is thinking for ${waited.name}`;
  byId("status").replaceChildren(...(state.is_over ? [] : [swatch(waited.colour)]), words);
  byId("status").className = state.is_over ? "over" : state.prompt ? "yours" : "";
  byId("title").textContent = state.title;
  document.title = (state.prompt ? "Your move · " : "") + state.title;
  return words;
}

async function show(fresh) {
  if (fresh.version === state?.version) return;
  if (fresh.notice && fresh.notice !== state?.notice) toast(fresh.notice);
  state = fresh;
  byId("details").replaceChildren();
  const status = showStatus();
  showPosition(state);
  showProblems(state.problems);
  byId("helps").hidden = !state.seat;
  byId("hint").disabled = byId("auto").disabled = !state.prompt;
  byId("undo").disabled = state.undo_refusal !== null;
  byId("undo").title = state.undo_refusal ?? "Take back your last choice (U)";
  const reviewed = review.follow(state);
  const begun = chooser.begin(state);
  if (!state.prompt) byId("prompt").append(make("h2", { className: "idle" }, status));
  document.body.dataset.version = state.version;
  await begun.catch((problem) => problem instanceof Refusal || Promise.reject(problem));
  await reviewed;
}

// Each request waits at the server until this seat has something new to see.
async function follow() {
  for (let isLost = false; ; ) {
    try {
      const known = state?.version;
      const fresh = await ask(`state?since=${isLost ? "" : (known ?? "")}`);
      if (isLost && state) showProblems(state.problems);
      isLost = false;
      // The reply to a choice may have overtaken this one.
      if (fresh && known === state?.version) await show(fresh);
    } catch (problem) {
      const isTold = problem instanceof Refusal || problem instanceof NoSeat;
      showProblems([{ message: isTold ? problem.message : "The server cannot be reached. This page will keep trying." }]);
      isLost = true;
      await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
    }
  }
}

addEventListener("click", (event) => isSecondClick(event) && event.target.closest(".option, [data-things], #auto") && event.stopPropagation(), true);

document.querySelector("main").addEventListener("click", (event) => {
  if (!event.target.closest("[data-things]") || isBusy) return;
  const under = document.elementsFromPoint(event.clientX, event.clientY).map((element) => element.closest("[data-things]"));
  const elements = [...new Set([event.target.closest("[data-things]"), ...under])].filter(Boolean);
  // A finger cannot hover, so a tap on anything else tells what it is.
  const told = elements[0].querySelector("title")?.textContent ?? elements[0].title;
  byId("details").textContent = chooser.click(elements) ? "" : told.replaceAll("\n", " · ");
});

byId("undo").onclick = () => act("undo");
byId("auto").onclick = () => act("auto");
byId("hint").onclick = () => attempt(async () => chooser.advise(await ask("hint", { token: state.token })));
byId("open-rules").onclick = () => ask("rules").then(showRules, (problem) => toast(problem.message));
for (const button of document.querySelectorAll(".close")) button.onclick = () => button.parentNode.close();

async function explain() {
  const asked = ask("why", { token: state.token, parts: [byId("question").value] });
  byId("reasons").textContent = await asked.then(({ lines }) => lines.join("\n"), (problem) => problem.message);
}

byId("open-why").onclick = () => {
  byId("why").showModal();
  explain();
};
byId("why-form").onsubmit = (event) => {
  event.preventDefault();
  explain();
};

const KEYS = {
  u: () => byId("undo").click(),
  h: () => byId("hint").click(),
  r: () => byId("open-rules").click(),
  w: () => state.seat && byId("open-why").click(),
  "/": () => byId("filter")?.focus(),
  Escape: () => chooser.back(),
};

addEventListener("pointerdown", () => document.body.classList.remove("by-keyboard"));
addEventListener("keydown", (event) => {
  document.body.classList.add("by-keyboard");
  if (event.repeat && event.target.closest(".option") && event.key === "Enter") event.preventDefault();
  const isTyping = event.target.id === "filter" && event.key !== "Escape";
  if (!KEYS[event.key] || isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  KEYS[event.key]();
});

follow();
