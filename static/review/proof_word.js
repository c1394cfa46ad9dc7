// One word of a proofreading page.

import { WordEditor } from "./editor.js";
import { formatPhrase } from "./server.js";

export class ProofWord extends WordEditor {
  mark = ""; // the name of the command that set it: skip, loanword or exclude
  wasVisible = false; // a word that was never in the viewport is not saved

  get isChanged() {
    return this.markedText !== this.start;
  }

  get isOmitted() {
    return this.mark === "skip";
  }

  get decision() {
    const isExcluded = this.mark === "exclude";
    return {
      word: this.spelling,
      verdict: isExcluded ? "not_a_word" : this.isChanged ? "breaks" : "keep",
      readings: isExcluded ? [] : [this.markedText],
      kinds: true,
      seen: this.stamp,
      shown: this.start,
      offered: this.start,
      loanword: this.mark === "loanword" || undefined,
      is_proofread: true,
    };
  }

  toggleMark(mark) {
    this.mark = this.mark === mark ? "" : mark;
  }

  /** Displays the mark, and makes the word the current one if `isCurrent` is true. */
  renderState(isCurrent) {
    const remark = this.mark || (this.isChanged ? "changed" : "");
    this.element.dataset.mark = this.mark;
    this.element.ariaCurrent = isCurrent ? "true" : null;
    this.element.querySelector(".remark").textContent = remark && formatPhrase(`mark-${remark}`);
    if (!isCurrent) for (const gap of this.gaps) gap.tabIndex = -1;
  }
}
