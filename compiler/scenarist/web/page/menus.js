// What can be done next, as menus. A way is the list of options that leads from the opening prompt to one of them.
//
// A menu has `sections` of ways to list, the `prompt` that it was made from, and `targets` if a click on the table takes
// other ways than those listed. `picked` are the options taken so far, and `along` the pieces that take the same order.
// `also` has the ways to send another piece where the last one went.

import { grouped } from "./dom.js";
import { ask } from "./server.js";

const MOST_IN_SIGHT = 7;

export const answers = (options) => options.map((option) => option.answer);
export const isPass = (way) => way.at(-1).answer === "pass";
export const waysOf = (menu) => menu.targets ?? menu.sections.flatMap((section) => section.ways);

const waysOn = (prompt) => prompt.options.map((option) => [...prompt.chosen, option]);
const startsOf = (action) => (action.starts ?? []).map((start) => [action, start]);
const plain = (prompt, ways = waysOn(prompt)) => ({ prompt, sections: [{ ways }], picked: prompt.chosen, along: [] });

export class Menus {
  constructor(token, opening) {
    Object.assign(this, { token, opening, starts: opening.options.flatMap(startsOf) });
    this.actions = opening.options.filter((option) => !isPass([option]));
    this.opened = this.first();
  }

  // A lone action is not asked for.
  async first() {
    const { opening, actions } = this;
    if (actions.length === 1 && !actions[0].saying && !actions[0].unfolded && !opening.ticking) {
      const prompt = await this.following([actions[0].answer]);
      return { ...plain(prompt), also: opening.also, passes: waysOn(opening).filter(isPass) };
    }
    const ways = opening.options.flatMap((option) => (option.unfolded ?? [[]]).map((rest) => [option, ...rest]));
    // The answers of one action must not push the other actions out of sight.
    if (ways.length > MOST_IN_SIGHT) ways.sort((one, other) => (one.length > 1) - (other.length > 1));
    return { ...plain(opening, ways), also: opening.also, targets: [...waysOn(opening), ...this.starts] };
  }

  prompt(parts, along = []) {
    return ask("options", { token: this.token, parts, along });
  }

  // Skips the parts that leave no choice, but for one that would finish the answer.
  async following(parts, along = []) {
    const prompt = await this.prompt(parts, along);
    const [only, other] = prompt.options;
    const isIdle = only && !other && !only.leads_to && !prompt.ticking?.candidates.length;
    return isIdle ? this.following([...parts, only.answer], along) : prompt;
  }

  async ticks(parts) {
    return { ...plain(await this.prompt(parts)), source: { leads: [{ parts }], along: [] } };
  }

  // All that can follow any of the `leads`, each of which is some `parts` that may be whole already.
  async after(source) {
    const { leads, along } = source;
    const sections = [];
    for (const { parts, isWhole } of leads) {
      const prompt = await (isWhole ? this.prompt(parts.slice(0, -1)) : this.following(parts, along));
      const ways = waysOn(prompt).filter((way) => !isWhole || way.at(-1).answer === parts.at(-1));
      const picked = isWhole ? ways[0] : prompt.chosen;
      // Ticking needs a menu of its own.
      const isApart = prompt.ticking && leads.length > 1 && !isWhole;
      sections.push({ prompt, picked, isWhole, ways: isApart ? [picked] : ways, title: picked[0].label });
    }
    const [{ prompt, picked, isWhole }] = sections;
    const isPlain = leads.length === 1 && !isWhole;
    const held = picked[leads[0].parts.length - 1];
    return {
      prompt: isPlain ? prompt : { ...prompt, ticking: null, question: held.label },
      sections: sections.filter(({ ways }) => ways.length),
      picked, along, source,
      stack: leads[0].parts.length === 2 && !prompt.ticking ? this.stack(held.stack) : [],
    };
  }

  // The pieces of a place that can take an order together.
  stack(place) {
    const pieces = this.starts.map(([, start]) => start).filter((start) => place && start.stack === place);
    return pieces.filter((piece, at) => pieces.findIndex(({ answer }) => answer === piece.answer) === at);
  }

  // The source of a menu for these pieces at once: each action that all of them can begin.
  holding(pieces) {
    const [lead, ...along] = pieces;
    const canAll = (action) => pieces.every((piece) => action.starts.some(({ answer }) => answer === piece));
    return { leads: this.starts.filter(([action, start]) => start.answer === lead && canAll(action)).map(leadOf), along };
  }
}

export const leadOf = (way) => ({ parts: answers(way), isWhole: Boolean(way.at(-1).saying) });

// Ways that differ only in which of some twins they name.
export const merged = (ways) =>
  grouped(ways, (way) => JSON.stringify(way.map((option) => option.kind ?? [option.answer])));

// The ways that start one action with two or more pieces of a stack.
export const stacked = (ways) =>
  grouped(ways.filter((way) => way.length === 2 && way[1].stack), ([action, piece]) => `${action.answer} ${piece.stack}`)
    .filter((group) => group.length > 1);
