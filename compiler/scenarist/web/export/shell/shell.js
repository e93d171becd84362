// The page around the table. It seats the players, keeps the game, and stands in for the server.
// Each person's table is a frame of its own, which holds only what that seat has been sent.

const FOR_THE_WORKER = ["settings", "game.json", "game.wasm", "library", "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"];
// So long, a hand-over takes no click: it would be the last person's.
const PAUSE_AT_HAND_OVER = 600;

const byId = (id) => document.getElementById(id);
const make = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const link = (content, type) => URL.createObjectURL(new Blob([content], { type }));

function unpacked(name) {
  const packed = document.querySelector(`[data-part="${name}"]`).textContent;
  const bytes = Uint8Array.fromBase64?.(packed) ?? Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

let about, tablePage;
// The people's seats and the one that must decide; the seat at the screen; each seat's frame.
let standing = null;
let viewer;
const frames = new Map();
const titleOf = (seat) => about.seats.find(({ name }) => name === seat).title;

// The worker

let worker;
let calls = 0;
const awaited = new Map();

async function startWorker() {
  worker = new Worker(link(await unpacked("worker").text(), "text/javascript"));
  worker.onerror = (event) => stop(`This browser cannot run the game. Try a newer one. (${event.message})`);
  worker.onmessage = ({ data }) => {
    if (data.news === "keep") return keepGame(data.words);
    if (data.news === "progress") return announce(JSON.parse(data.words));
    awaited.get(data.id)(data);
    awaited.delete(data.id);
  };
  const parts = await Promise.all(FOR_THE_WORKER.map(async (name) => [name, await unpacked(name).arrayBuffer()]));
  worker.postMessage({ parts: Object.fromEntries(parts), abi: about.abi }, parts.map(([, bytes]) => bytes));
}

// Gives a `value` or a `refusal`.
async function call(method, ...given) {
  const id = (calls += 1);
  worker.postMessage({ id, method, given: JSON.stringify(given) });
  const { reply, failure } = await new Promise((resolve) => awaited.set(id, resolve));
  if (!failure) return JSON.parse(reply);
  console.error(failure);
  const refusal = `The page has failed: ${failure.trim().split("\n").at(-1)}`;
  if (method === "request") byId("trouble").textContent = `${refusal}. If the game is stuck, reload.`;
  return { refusal };
}

// Keeping the game

let isKept = true;
// What the browser held when this tab last read or wrote it.
let lastKept = null;

function kept(what) {
  try {
    return localStorage.getItem(`${about.key} ${what}`);
  } catch {
    return null;
  }
}

// Gives whether the browser took it.
function keep(what, words) {
  try {
    localStorage.setItem(`${about.key} ${what}`, words);
    return true;
  } catch {
    return false;
  }
}

function stopIfOvertaken() {
  const isOvertaken = ![null, lastKept].includes(kept("game"));
  if (isOvertaken) stop("This game has gone on in another tab. Reload this one to play it here.");
  return isOvertaken;
}

function keepGame(record) {
  if (stopIfOvertaken()) return;
  isKept = keep("game", record);
  if (isKept) lastKept = record;
  byId("trouble").textContent = isKept ? "" : "This browser is not keeping the game. Download the save, under Save, before you leave or reload.";
}

addEventListener("beforeunload", (event) => isKept || event.preventDefault());
addEventListener("storage", () => standing && stopIfOvertaken());

// The table's requests

let wake;
let news;
let isThinking = false;
// The last move's frame, and the state that it was answered with. Python need not be asked for that again.
let latest = null;
// While a bot thinks, the worker takes no request, and sends the state of the seat that waits.
function announce(progress) {
  isThinking = Boolean(progress);
  wake?.(progress);
  news = new Promise((resolve) => (wake = resolve));
}

async function ask(frame, path, body) {
  const [name, search] = path.split("?");
  const query = Object.fromEntries(new URLSearchParams(search));
  const request = async () => {
    if (body && name !== "options") latest = null;
    const { value, refusal } = await call("request", frame.seat, name, query, body ? JSON.stringify(body) : null);
    if (value?.standing) latest = { frame, state: value.reply };
    if (value?.standing || isThinking) setTimeout(moved, 0, value?.standing ?? standing);
    return { value: value?.reply, refusal };
  };
  if (name !== "state") return request();
  // As at the server, this waits until there is another version. A table that is out of sight is not kept up.
  for (let progress; frame.isConnected; ) {
    const next = news;
    const known = progress?.seat === frame.seat ? progress : latest?.frame === frame && !isThinking && latest;
    const answer = known ? { value: known.state } : !frame.inert && !isThinking && (await request());
    if (answer && answer.value?.version !== query.since) return answer;
    progress = await next;
  }
  return new Promise(() => {});
}

// The table's own page, with each file at an address in this browser's memory.
function linked(files) {
  const links = {};
  const linkTo = (name) =>
    (links[name] ??= name.endsWith(".css")
      ? link(files[name], "text/css")
      : link(files[name].replace(/\b(from|import) "\.\/([^"]+)"/g, (_, word, other) => `${word} "${linkTo(other)}"`), "text/javascript"));
  return files["index.html"].replace(/<link rel="icon".*/, "").replace(/"\/page\/([^"]+)"/g, (_, name) => `"${linkTo(name)}"`);
}

function newFrame(seat) {
  const frame = make("iframe", { seat, title: "The table", srcdoc: tablePage, ask: (path, body) => ask(frame, path, body) });
  frame.onload = () => {
    frame.contentDocument.querySelector("header").append(make("button", { id: "open-menu", title: "Save and send, or start a new game", onclick: openMenu }, "Save"));
    if (!frame.inert) frame.focus();
  };
  byId("frames").append(frame);
  return frame;
}

// The screens

// Shows one screen, or with none, the viewer's table.
function show(screen) {
  for (const one of document.querySelectorAll(".screen")) one.hidden = one.id !== screen;
  for (const [seat, frame] of frames) frame.inert = Boolean(screen) || seat !== viewer;
  byId("people").hidden = Boolean(screen) || standing.people.length < 2;
  byId("menu").close();
  announce();
}

function wait(words) {
  byId("waiting-for").textContent = words;
  show("waiting");
}

function stop(words) {
  if (worker) Object.assign(worker, { onmessage: null }).terminate();
  clearTables();
  wait(words);
}

function clearTables() {
  frames.clear();
  byId("frames").replaceChildren();
}

function showTable(seat) {
  viewer = seat;
  if (!frames.has(seat)) frames.set(seat, newFrame(seat));
  showPeople();
  show(null);
  frames.get(seat).focus();
}

function passTo(seat) {
  if (!about.has_secrets || standing.people.length < 2 || !standing.waiting_for) return showTable(seat);
  clearTables();
  byId("next-person").textContent = `Pass the screen to ${titleOf(seat)}`;
  const button = Object.assign(byId("take-over"), { textContent: `I play ${titleOf(seat)}`, disabled: true, onclick: () => showTable(seat) });
  show("hand-over");
  setTimeout(() => Object.assign(button, { disabled: false }).focus(), PAUSE_AT_HAND_OVER);
}

function showPeople() {
  const buttons = standing.people.map((seat) => {
    if (seat === viewer) return make("button", { disabled: true }, `At the screen: ${titleOf(seat)}`);
    const isNext = seat === standing.waiting_for;
    return make("button", { className: isNext ? "chief" : "", onclick: () => passTo(seat) }, `${isNext ? "Hand over" : "Switch"} to ${titleOf(seat)}`);
  });
  byId("people").replaceChildren(...buttons);
}

// With secrets, a person first sees what came of the move, and hands over when ready.
function moved(fresh) {
  standing = fresh;
  showPeople();
  announce();
  const isOthers = fresh.waiting_for && fresh.waiting_for !== viewer;
  if (!isOthers || frames.get(viewer)?.inert !== false) return;
  if (about.has_secrets) byId("people").querySelector(".chief").focus();
  else showTable(fresh.waiting_for);
}

// Gives what has gone wrong, if anything has.
async function sit(method, given) {
  wait("Setting out the table…");
  const { value, refusal } = await call(method, given);
  if (refusal) return refusal;
  standing = value;
  clearTables();
  passTo(standing.waiting_for ?? standing.people[0] ?? null);
}

const chosenPeople = () => [...byId("seats").elements].filter(({ value }) => value === "person").map(({ name }) => name);

function welcome() {
  byId("replacing").hidden = byId("go-back").hidden = !standing;
  show("welcome");
  byId(standing ? "go-back" : "start").focus();
}

function layOutWelcome() {
  byId("description").textContent = about.description;
  for (const { name, title, is_person } of about.seats) {
    const choice = make("select", { name }, new Option("A person", "person"), new Option("The computer", "bot", false, !is_person));
    byId("seats").append(make("label", {}, title, choice));
  }
  byId("seats").onchange = () => {
    const words = ["The computer plays a whole game, and you can step through it.", ""];
    byId("sharing").textContent = words[chosenPeople().length] ?? "The people take turns at this screen.";
  };
  byId("seats").onchange();
  byId("go-back").onclick = () => showTable(viewer);
  byId("welcome").onsubmit = async (event) => {
    event.preventDefault();
    const refusal = await sit("start", chosenPeople());
    if (refusal) stop(`The game cannot start in this browser. Try a newer one. (${refusal})`);
    else keep("note", "");
  };
}

function openMenu() {
  byId("keeping").textContent = isKept ? "This browser keeps the game, so you can close the page and come back to it." : "";
  Object.assign(byId("note"), { value: isKept ? (kept("note") ?? "") : byId("note").value, maxLength: about.longest_note });
  byId("menu").showModal();
}

// Nor may a key that is held down press the next person's button.
addEventListener("keydown", (event) => event.repeat && event.target.matches("button") && event.key === "Enter" && event.preventDefault());
byId("note").oninput = () => keep("note", byId("note").value);
byId("new-game").onclick = welcome;
byId("close-menu").onclick = () => byId("menu").close();
byId("licences").ontoggle = async () => (byId("licences-text").textContent = await unpacked("licences").text());
byId("download").onclick = async () => {
  const { value, refusal } = await call("save", byId("note").value);
  const name = `${about.title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 40) ?? "game"}-save.json`;
  byId("keeping").textContent = refusal ?? `Look for ${name} among your downloads.`;
  if (value) make("a", { download: name, href: link(value, "application/json") }).click();
};

try {
  about = await unpacked("about").json();
  const [files] = await Promise.all([unpacked("table").json(), startWorker()]);
  tablePage = linked(files);
  layOutWelcome();
  const game = (lastKept = kept("game"));
  const refusal = game && (await sit("resume", game));
  if (refusal) byId("trouble").textContent = "The game that this browser kept cannot be opened. Reload to try again; starting a new one replaces it.";
  if (refusal || !game) welcome();
} catch (problem) {
  stop(`This file is damaged, or this browser is too old for it. (${problem})`);
}
