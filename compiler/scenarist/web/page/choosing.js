// Builds an answer a part at a time, from buttons and from clicks on pieces, places and cards.

import { closeUp, pieceOf } from "./close-up.js";
import { byId, capital, make, mark, picture, thingsOf } from "./dom.js";
import { ask } from "./server.js";
import { DONE, boxes, finishers, ticked, unticked } from "./ticking.js";

const FILTER_FROM = 12;
const answers = (options) => options.map((option) => option.answer);

export class Chooser {
  // `attempt` runs one request at a time and tells of refusals; `answer` sends a whole answer.
  constructor(attempt, answer) {
    Object.assign(this, { attempt, answer, trail: [] });
  }

  get prompt() {
    return this.trail.at(-1);
  }

  // Goes back to the parts that were picked before the page was reloaded, if they still hold.
  async begin(state) {
    const isSame = state.token === this.token && this.trail.length > 0 && state.prompt;
    Object.assign(this, { token: state.token, sides: state.sides, seat: state.seat });
    if (isSame) return this.show();
    const kept = JSON.parse(sessionStorage.getItem(location.pathname));
    this.trail = state.prompt ? [state.prompt] : [];
    this.advice = null;
    this.show();
    if (!state.prompt) return;
    const opening = state.prompt;
    const [only, other] = opening.options;
    const parts = kept?.token === state.token && kept.parts.length ? kept.parts : null;
    if (!parts && (other || only.saying || opening.ticking)) return;
    const following = await this.following(parts ?? [only.answer]);
    if (this.trail[0] !== opening) return;
    this.trail = parts ? [opening, following] : [following];
    this.show();
  }

  // Skips the parts that leave no choice, short of the last.
  async following(parts) {
    const prompt = await ask("options", { token: this.token, parts });
    const [only, other] = prompt.options;
    return only && !other && !only.saying && !prompt.ticking?.candidates.length ? this.following([...parts, only.answer]) : prompt;
  }

  // `steps` are the options that lead on from the present prompt.
  pick(steps, from = this.prompt, isOnBoard = false) {
    const parts = answers([...from.chosen, ...steps]);
    if (steps.at(-1).saying) return this.answer(parts);
    return this.attempt(async () => {
      const [token, following] = [this.token, await this.following(parts)];
      if (token !== this.token) return;
      const [only, other] = following.options;
      // Having said what and where, the player need not confirm the only way to do it.
      if (isOnBoard && !other && !following.ticking && parts.length > 2) return () => this.pick([only], following);
      this.trail.push(following);
      this.show();
    });
  }

  // Adds a member to a selection, or takes one out. All its ticks are one step of the trail.
  toggle(option, isTicked) {
    const from = this.prompt;
    const parts = answers(isTicked ? unticked(from, option) : [...from.chosen, option]);
    return this.attempt(async () => {
      const [token, following] = [this.token, await ask("options", { token: this.token, parts })];
      if (token !== this.token || this.prompt !== from) return;
      if (from.ticking.ticked) this.trail.pop();
      if (following.ticking.ticked || !this.prompt.ticking) this.trail.push(following);
      this.show();
    });
  }

  // A stack or a pile of copies takes a tick at each click, until it has no more to give.
  clickToTick(elements) {
    for (const element of elements) {
      const isMeant = (option) => option.things.some((thing) => thingsOf(element).includes(thing));
      const [open, held] = [this.prompt.options.find(isMeant), ticked(this.prompt).findLast(isMeant)];
      if (open || held) {
        this.toggle(open ?? held, !open);
        return true;
      }
    }
    return false;
  }

  back() {
    if (this.trail.length < 2) return;
    this.trail.pop();
    this.show();
  }

  // Each way in which a click can go on: the options to take, and the things that mean them.
  ways(prompt) {
    return prompt.options.flatMap((option) => [[option], ...(option.starts ?? []).map((start) => [option, start])]);
  }

  // `elements` lie under the pointer, topmost first. Gives whether one of them meant something.
  click(elements) {
    if (!this.prompt) return false;
    if (this.prompt.ticking) return this.clickToTick(elements);
    const picked = this.prompt.chosen.flatMap((option) => option.things);
    const meaning = (prompt, element) =>
      this.ways(prompt).filter((steps) => steps.at(-1).things.some((thing) => thingsOf(element).includes(thing)));
    for (const element of elements) {
      const ways = meaning(this.prompt, element);
      if (ways.length) return this.follow(ways, this.prompt, element);
      if (this.trail.length > 1 && thingsOf(element).some((thing) => picked.includes(thing))) {
        this.back();
        return true;
      }
    }
    // Another piece may be picked up in place of this one, but that never finishes an answer.
    const others = elements.length ? meaning(this.trail[0], elements[0]).filter((steps) => !steps.at(-1).saying) : [];
    if (!others.length) return false;
    this.trail.length = 1;
    return this.follow(others, this.prompt, elements[0]);
  }

  follow(ways, from, element) {
    // The pieces of a stack are alike, so the first will do.
    const distinct = ways.filter((steps, place) => !ways.slice(0, place).some((earlier) =>
      steps.length > 1 ? earlier[0] === steps[0] : earlier.length === 1 && earlier[0].label === steps[0].label));
    // Where there are several actions, picking up a piece must not be enough to do one of them to it.
    const [steps] = distinct;
    const isRash = steps.length > 1 && steps[1].saying && !element.matches(".place") && from.options.filter((option) => option.answer !== "pass").length > 1;
    if (distinct.length === 1 && !isRash) {
      this.pick(distinct[0], from, true);
    } else {
      const options = distinct.map((steps) => {
        const label = steps.map((step) => step.label).join(" ");
        return { ...steps.at(-1), label, steps, things: [] };
      });
      this.trail.push({ ...from, asks: "", options, held: distinct[0].at(-1).things });
      this.show();
    }
    return true;
  }

  advise(advice) {
    this.advice = advice.chosen;
    this.show();
    byId("prompt").querySelector(".advice").focus();
  }

  button(option) {
    const made = this.labelled(option);
    made.classList.toggle("leads-on", !option.saying);
    made.classList.toggle("pass", option.answer === "pass");
    made.onclick = () => this.pick(option.steps ?? [option]);
    return made;
  }

  labelled(option) {
    const words = make("span", {}, capital(option.saying ?? option.label));
    if (option.where && !words.textContent.includes(option.where)) words.append(" ", make("small", {}, option.where));
    if (option.memory) words.append(" ", make("small", {}, make("em", {}, option.memory)));
    const made = make("button", { className: "option" }, option.picture && picture(option.picture), words);
    const point = (things, own) => () => {
      mark("pointed", things);
      closeUp(pieceOf(own));
    };
    made.onpointerenter = made.onfocus = point([...option.things, ...(option.starts ?? []).flatMap((start) => start.things)], option.things);
    made.onpointerleave = made.onblur = point([], []);
    return made;
  }

  heading() {
    const { name, asks, side, ticking } = this.prompt;
    const chosen = this.prompt.chosen.filter((option) => option.answer !== DONE && !ticked(this.prompt).includes(option));
    const whose = side === this.seat ? "" : ` for ${this.sides.find(({ id }) => id === side).name}`;
    const words = chosen.length ? chosen.map((option) => option.label).join(" › ") : name;
    const back = this.trail.length > 1 && make("button", { id: "back", title: "Back (Esc)", onclick: () => this.back() }, "Back");
    const asking = chosen.length > 0 && asks && make("small", {}, ` › ${asks}?`);
    const count = ticking && make("small", { id: "ticked" }, `Tick ${ticking.amount}: ${ticking.ticked} so far`);
    return make("div", { className: "asking" }, make("h2", {}, capital(words) + whose, asking, count), back);
  }

  filter(buttons) {
    const field = make("input", { id: "filter", type: "search", placeholder: `Find among ${buttons.length} options`, ariaLabel: "Find an option" });
    field.oninput = () => {
      const words = field.value.toLowerCase().split(/\s+/);
      for (const button of buttons) button.hidden = !words.every((word) => button.textContent.toLowerCase().includes(word));
    };
    return field;
  }

  show() {
    const [prompt, frame] = [this.prompt, byId("prompt")];
    const parts = this.trail.length > 1 ? answers(prompt.chosen) : [];
    if (prompt && (parts.length || this.shownFor === this.token)) {
      sessionStorage.setItem(location.pathname, JSON.stringify({ token: this.token, parts }));
    }
    this.shownFor = this.token;
    mark("offered", prompt ? this.ways(prompt).flatMap((steps) => steps.at(-1).things) : []);
    mark("picked", prompt ? [...prompt.chosen.flatMap((option) => option.things), ...(prompt.held ?? [])] : []);
    mark("pointed", (this.advice ?? []).flatMap((option) => option.things));
    if (!prompt) return frame.replaceChildren();
    const before = frame.querySelector(".options:has([role=checkbox])");
    const [scrolled, focused] = [before?.scrollTop, before && document.activeElement.dataset.box];
    const sought = before ? byId("filter")?.value : "";
    const buttons = prompt.ticking
      ? [...boxes(prompt, this), ...finishers(prompt, this)]
      : prompt.options.map((option) => this.button(option));
    const passes = buttons.filter((button) => button.classList.contains("pass"));
    const list = make("div", { className: "options" }, buttons.filter((button) => !passes.includes(button)));
    list.classList.toggle("short", buttons.length > 6 && buttons.every((button) => button.textContent.length < 19));
    const advice = this.advice && make(
      "button",
      { className: "option advice", onclick: () => this.answer(answers(this.advice)) },
      `Hint: ${this.advice.at(-1).saying}`,
    );
    const filter = buttons.length >= FILTER_FROM && this.filter([...list.children]);
    frame.replaceChildren(...[this.heading(), advice, filter, list, ...passes].filter(Boolean));
    if (prompt.ticking) {
      if (filter && sought) Object.assign(filter, { value: sought }).oninput();
      list.scrollTop = scrolled ?? 0;
      [...list.children].find((box) => box.dataset.box === focused)?.focus({ preventScroll: true });
    }
    if (document.body.classList.contains("by-keyboard") && document.activeElement === document.body) {
      frame.querySelector(".option:enabled").focus({ preventScroll: true });
    }
  }
}

// The arrow keys walk the options, from wherever nothing else has a use for them.
addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...byId("prompt").querySelectorAll("input, .option:enabled:not([hidden])")];
  const isFree = event.target.matches("body, #prompt *, #helps button, #open-rules");
  if (!step || !isFree || !stops.length || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  const place = stops.indexOf(document.activeElement);
  stops.at(place < 0 ? Math.min(step, 0) : (place + step) % stops.length).focus();
});
