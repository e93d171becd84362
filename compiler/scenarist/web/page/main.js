// Keeps the page in step with the game.

import { showBoard } from "./board.js";
import { Chooser } from "./choosing.js";
import { closeUp } from "./close-up.js";
import { byId, make, swatch, toast } from "./dom.js";
import { showLog } from "./log.js";
import { showPanels, showProblems } from "./panels.js";
import { read } from "./reading.js";
import { Review } from "./review.js";
import { showRules } from "./rules.js";
import { NoSeat, Refusal, ask } from "./server.js";

const RETRY_AFTER = 2000;
const DOUBLE_CLICK_TIME = 500;
const FINGER_WIDTH = 30;

let state = null;
let showing = null;
let isBusy = false;
let isUndoing = false;
let answeredIdly = null;

// One request at a time.
async function attempt(job) {
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  try {
    await job();
  } catch (problem) {
    toast(problem instanceof Refusal || problem instanceof NoSeat ? problem.message : "The server did not answer.");
  } finally {
    document.body.ariaBusy = isBusy = false;
  }
  answerIfIdle();
}

// Where the options are all the same there is nothing to ask, unless the player has just undone the way back here.
function answerIfIdle() {
  if (isBusy || isUndoing || !state.prompt?.is_idle || answeredIdly === state.version) return;
  answeredIdly = state.version;
  act("choose", [state.prompt.options[0].answer]);
}

const act = (deed, parts, along) => attempt(async () => {
  isUndoing = deed === "undo";
  const { left, ...fresh } = await ask(deed, { token: state.token, parts, along });
  await show(fresh);
  if (!left) return;
  toast(`${left.length} of the ${along.length + 1} could not follow that order.`);
  await chooser.begin(state, left);
});

const chooser = new Chooser(attempt, (parts, along) => act("choose", parts, along));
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

const show = (fresh) => (fresh.version === state?.version ? showing : (showing = draw(fresh)));

async function draw(fresh) {
  if (fresh.notice && fresh.notice !== state?.notice) toast(fresh.notice);
  state = fresh;
  read(null);
  chooser.expect(state);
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
  await begun.catch((problem) => problem instanceof Refusal || Promise.reject(problem));
  await reviewed;
  document.body.dataset.version = state.version;
  answerIfIdle();
}

// Each request waits at the server until this seat has something new to see.
async function follow() {
  for (let isLost = false; ; ) {
    try {
      const known = state?.version;
      const fresh = await ask(`state?since=${isLost ? "" : (known ?? "")}`);
      if (isLost && state) showProblems(state.problems);
      // A menu may have been on its way when the server went.
      if (isLost && state?.prompt && !chooser.menu) state.version = null;
      isLost = false;
      // The reply to a choice may have overtaken this one.
      if (fresh && (known === state?.version || !state.version)) await show(fresh);
    } catch (problem) {
      const isTold = problem instanceof Refusal || problem instanceof NoSeat;
      showProblems([{ message: isTold ? problem.message : "The server cannot be reached. This page will keep trying." }]);
      isLost = true;
      await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
    }
  }
}

// The second half of a double click must not answer the question that the first has brought up. Some phones count no taps.
let [press, pressBefore] = [null, null];
addEventListener("pointerdown", (event) => ([press, pressBefore] = [event, press]), true);
const isTouch = (click) => click.detail > 0 && press?.pointerType === "touch";

function isSecond(click) {
  const isNear = () => Math.hypot(press.clientX - pressBefore.clientX, press.clientY - pressBefore.clientY) < FINGER_WIDTH;
  const isDoubleTap = isTouch(click) && pressBefore && press.timeStamp - pressBefore.timeStamp < DOUBLE_CLICK_TIME && isNear();
  return click.detail === 2 || ((click.detail > 2 || isDoubleTap) && press.timeStamp - chooser.shownAt < DOUBLE_CLICK_TIME);
}

addEventListener("click", (event) => {
  if (isSecond(event) && event.target.closest(".option:not([role=checkbox]), #auto, #undo")) event.stopPropagation();
}, true);

document.querySelector("main").addEventListener("click", (event) => {
  const top = event.target.closest("[data-things], .held");
  if (!top || isBusy) return;
  const under = document.elementsFromPoint(event.clientX, event.clientY).map((element) => element.closest("[data-things]"));
  const elements = [...new Set([top, ...under])].filter((element) => element?.dataset.things);
  const isMeant = elements.length && chooser.click(elements, { isTouch: isTouch(event), isSecond: isSecond(event) });
  if (isMeant && isTouch(event)) closeUp(null);
  // A finger cannot hover, so a tap tells what a thing is.
  if (!isMeant || (isTouch(event) && top.matches(".held"))) read(top);
});

byId("scores").onclick = () => byId("panels").scrollIntoView({ behavior: "smooth" });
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
