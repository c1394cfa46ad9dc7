// One word's card at the desk.

import { WordEditor } from "./editor.js";

export class Card extends WordEditor {
  // From the data attributes: key, spelling, text, start, stamp, group, spoken, excluded, edges, predicted, blind, kinds,
  // loanword
  constructor(html, evidenceTime) {
    super(Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild);
    this.evidenceTime = evidenceTime; // the value of performance.now() when its evidence was requested
    this.proposals = [...this.element.querySelectorAll("[data-proposal], [data-alternative]")].map(
      ({ dataset }) => dataset.proposal ?? dataset.alternative,
    );
    this.isBare = !this.element.querySelector("[data-command=keep]");
    this.isListed = !this.isBare && !this.predicted;
  }

  reset() {
    super.reset();
    this.setLoanword(Boolean(this.loanword));
  }

  setLoanword(isLoanword) {
    this.isLoanword = isLoanword;
    this.element.querySelector("[data-command=loanword]").setAttribute("aria-pressed", isLoanword);
  }

  /** The new loanword mark if the reviewer has changed it, and otherwise undefined. */
  get changedLoanword() {
    return this.isLoanword === Boolean(this.loanword) ? undefined : this.isLoanword;
  }

  /** The hyphenation that the reviewer is asked to confirm or correct. A bare word has none. */
  get shown() {
    return this.isBare ? undefined : this.start;
  }

  addComment(text) {
    const comments = this.element.querySelector(".comments");
    comments
      .querySelector(".posts")
      .append(Object.assign(document.createElement("li"), { textContent: text, dir: "auto" }));
    comments.hidden = false;
  }

  /** Subtracts `count` decided words from the displayed group size. `count` is negative after an undo. */
  decrementGroupCount(count) {
    const button = this.element.querySelector(".group-button");
    if (!button) return;
    const counter = button.querySelector("b");
    counter.textContent -= count;
    button.hidden = counter.textContent <= 0;
  }
}
