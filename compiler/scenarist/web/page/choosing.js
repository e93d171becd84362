// Builds an answer a part at a time, from buttons and from clicks on pieces, places and cards.

import { attend } from "./board.js";
import { grouped, mark, thingsOf } from "./dom.js";
import { showMenu } from "./listing.js";
import { Menus, answers, leadOf, waysOf } from "./menus.js";
import { ticked, unticked } from "./ticking.js";

const means = (element) => (option) => option.things.some((thing) => thingsOf(element).includes(thing));

// The pieces of a pile that look alike are one thing to a click, so the first will do.
const waysBy = (ways, element) =>
  grouped(ways.filter((way) => means(element)(way.at(-1))), (way) => JSON.stringify([answers(way.slice(0, -1)), way.at(-1).label]))
    .map(([first]) => first);

export class Chooser {
  // `attempt` runs one request at a time and tells of refusals; `answer` sends a whole answer.
  constructor(attempt, answer) {
    Object.assign(this, { attempt, answer, trail: [] });
  }

  get menu() {
    return this.trail.at(-1);
  }

  // The pieces of a stack that are picked up.
  get hand() {
    return this.menu.stack?.length ? [this.menu.picked[1].answer, ...this.menu.along] : [];
  }

  // Sends for the first menu, which can then be made while the position is drawn.
  expect(state) {
    this.coming = state.prompt && state.token !== this.menus?.token ? new Menus(state.token, state.prompt) : null;
  }

  // Goes back to what was picked before the page was reloaded, or picks up the pieces that were `left` behind.
  async begin(state, left = []) {
    Object.assign(this, { sides: state.sides, seat: state.seat });
    if (state.prompt && state.token === this.menus?.token && this.menu && !left.length) return this.show();
    const kept = JSON.parse(sessionStorage.getItem(location.pathname));
    const menus = (this.menus = state.prompt && (this.coming ?? new Menus(state.token, state.prompt)));
    Object.assign(this, { trail: [], advice: null, coming: null });
    if (!menus) return this.show();
    const trail = [await menus.opened];
    const source = left.length ? menus.holding(left) : kept?.token === state.token && kept.source;
    // What was kept may be from rules that have since been edited.
    if (source?.leads?.length) await menus.after(source).then((menu) => trail.push(menu), () => {});
    if (menus !== this.menus) return;
    this.trail = trail;
    this.show();
  }

  // Puts a menu on the trail, after its first `depth` menus.
  turnTo(making, depth = this.trail.length) {
    return this.attempt(async () => {
      const [menus, menu] = [this.menus, await making(this.menus)];
      if (menus !== this.menus) return;
      this.trail = [...this.trail.slice(0, depth), menu];
      this.show();
    });
  }

  open(ways, depth, along = this.menu.along) {
    return this.turnTo((menus) => menus.after({ leads: ways.map(leadOf), along }), depth);
  }

  take(way, along = this.menu.along) {
    const { leads_to, warning } = way.at(-1);
    if (!leads_to) return this.open([way]);
    if (!warning || this.menu.warning) return this.answer(answers(way), along);
    this.trail.push({ ...this.menu, prompt: { ...this.menu.prompt, ticking: null, question: "Are you sure?" }, sections: [{ ways: [way] }], targets: [], also: null, stack: [], passes: [], warning });
    this.show();
  }

  hold(pieces) {
    if (!pieces.length) return this.back();
    return this.turnTo((menus) => menus.after(menus.holding(pieces)), 1);
  }

  // Adds a member to a selection, or takes one out. All its ticks are one step of the trail.
  toggle(option, isTicked) {
    const { prompt } = this.menu;
    const parts = answers(isTicked ? unticked(prompt, option) : [...prompt.chosen, option]);
    const depth = this.trail.length - Boolean(prompt.ticking.ticked);
    if (isTicked && prompt.ticking.ticked === 1 && this.trail[depth - 1].prompt.ticking) return this.back();
    return this.turnTo((menus) => menus.ticks(parts), depth);
  }

  back() {
    if (this.trail.length < 2) return;
    this.trail.pop();
    this.show();
  }

  // `elements` lie under the pointer, topmost first. Gives whether one of them meant something.
  // `how` tells whether it `isTouch`, and whether it `isSecond` of a double click.
  click(elements, how) {
    if (!this.menu) return false;
    if (this.menu.prompt.ticking) return elements.some((element) => this.clickToTick(element));
    const [top] = elements;
    const isHolding = this.trail.length > 1;
    const others = isHolding ? waysBy(waysOf(this.trail[0]), top) : [];
    for (const element of elements) {
      const ways = waysBy(waysOf(this.menu).filter((way) => way.length > this.menu.picked.length), element);
      // A piece that could be picked up instead leaves it unsure that the place beneath was meant.
      if (ways.length) return this.follow(ways, element, { ...how, instead: element === top ? [] : others });
      if (this.clickOnStack(element, how)) return true;
      if (isHolding && this.menu.picked.some(means(element))) {
        if (!how.isSecond) this.back();
        return true;
      }
    }
    if (others.length) this.open(others, 1, []);
    return others.length > 0;
  }

  // A pile of copies takes a tick at each click, until it has no more to give.
  clickToTick(element) {
    const { prompt } = this.menu;
    const [open, held] = [prompt.options.find(means(element)), ticked(prompt).findLast(means(element))];
    if (open || held) this.toggle(open ?? held, !open);
    return Boolean(open || held);
  }

  // Another piece of the stack joins those in hand, and a click on their place picks up all.
  clickOnStack(element, { isSecond }) {
    const [{ stack = [] }, hand] = [this.menu, this.hand];
    const whole = answers(this.trail.length > 1 && !hand.length ? [] : this.menus.stack(thingsOf(element)[0]));
    const pieces = answers(stack.filter(means(element)));
    const next = pieces.find((piece) => !hand.includes(piece));
    if (whole.length > Math.max(1, hand.length)) this.hold(whole);
    else if (next) this.hold([...hand, next]);
    else if (pieces.length && !isSecond) this.hold(hand.filter((piece) => !pieces.includes(piece)));
    else return false;
    return true;
  }

  follow(ways, element, how) {
    const [way, other] = ways;
    if (how.isSecond) return true;
    if (other || !this.isPlainlyMeant(way, element, how)) {
      const leads = ways.map((one) => (how.instead.length && one.at(-1).leads_to ? { parts: answers(one), isWhole: true } : leadOf(one)));
      this.turnTo(async (menus) => ({ ...(await menus.after({ leads, along: this.menu.along })), instead: how.instead }));
    } else {
      this.take(way);
    }
    return true;
  }

  // Whether a click on the table may finish this answer. If not, the answer is shown in words first.
  isPlainlyMeant(way, element, { isTouch, instead }) {
    const [isCard, isPlace] = [element.matches(".held"), element.matches(".place")];
    // A finger has no other way to read a card.
    if (!way.at(-1).leads_to || instead.length || (isTouch && isCard)) return false;
    // Picking a thing up does not do the only thing that it can do.
    if (!way.at(-1).saying && way.length <= 2 && !(isPlace && this.trail.length > 1)) return false;
    if (this.trail.length > 1) return true;
    const { actions, opening } = this.menus;
    if (way.length > 1 && actions.length > 1) return false;
    const hasNotes = element.querySelector("title")?.textContent.includes("\n");
    const mayPass = opening.options.length > actions.length;
    if (isTouch) return isPlace && !(hasNotes && mayPass);
    return isPlace || isCard || !mayPass;
  }

  advise(advice) {
    this.advice = advice.chosen;
    this.show();
    document.querySelector(".advice")?.focus();
  }

  show() {
    const { menu } = this;
    if (menu) sessionStorage.setItem(location.pathname, JSON.stringify({ token: this.menus.token, source: menu.source }));
    const carried = (menu?.stack ?? []).filter(({ answer }) => menu.along.includes(answer));
    const things = (options) => options.flatMap((option) => option.things);
    mark("offered", menu ? things(waysOf(menu).map((way) => way.at(-1))) : []);
    mark("picked", menu ? things([...menu.picked, ...carried, ...(menu.prompt.ticking ? ticked(menu.prompt) : [])]) : []);
    mark("pointed", things(this.advice ?? []));
    this.shownAt = performance.now();
    showMenu(this);
    attend();
    document.querySelector("#spread .held.offered")?.scrollIntoView({ block: "nearest" });
  }
}
