// Steps through a finished game.

import { byId, toast } from "./dom.js";
import { ask } from "./server.js";

const LAST_STEP = 1e9;
const slider = byId("step");

export class Review {
  // `show` draws a position, and is told whose log it has.
  constructor(show) {
    Object.assign(this, { show, wanted: null, isAsking: false, isOpen: false });
    const stepBy = (steps) => () => this.go({ step: Math.max(0, (this.wanted?.step ?? slider.valueAsNumber) + steps) });
    slider.oninput = () => this.go({ step: slider.valueAsNumber });
    byId("step-back").onclick = stepBy(-1);
    byId("step-on").onclick = stepBy(1);
    // Secrets add steps, so the place is kept by its count of decisions.
    byId("see-all").onchange = () => this.go({ decision: this.decision });
  }

  follow(state) {
    this.isOpen = state.is_over;
    byId("review").hidden = !state.is_over;
    if (state.is_over) return this.go({ step: LAST_STEP });
  }

  // One request at a time, each for the latest wish, so that the table keeps up with a drag.
  async go(wanted) {
    this.wanted = wanted;
    if (this.isAsking) return;
    this.isAsking = true;
    try {
      while (this.wanted && this.isOpen) await this.fetch(this.wanted);
    } catch (problem) {
      toast(problem.message);
    } finally {
      Object.assign(this, { wanted: null, isAsking: false });
    }
  }

  async fetch(wanted) {
    const seesAll = byId("see-all").checked;
    const flags = [seesAll && "all=1", "decision" in wanted && "decision=1"].filter(Boolean);
    const position = await ask(`review/${wanted.step ?? wanted.decision}${flags.length ? "?" : ""}${flags.join("&")}`);
    if (!this.isOpen) return;
    this.decision = wanted.decision ?? position.decision;
    slider.max = position.steps - 1;
    if (this.wanted === wanted) [this.wanted, slider.value] = [null, position.step];
    byId("step-count").textContent = `Step ${position.step} of ${position.steps - 1}`;
    this.show(position, seesAll ? "?all=1" : "");
  }
}
