// The words of the proofreading page that is displayed, and which of them is current.

import { $ } from "./display.js";
import { ProofWord } from "./proof_word.js";
import { formatPhrase, postJson, settings } from "./server.js";

const MAX_OMITTED_COUNT = 5000; // the server's limit for a list of keys
const MIN_VISIBLE_RATIO = 0.5;
const TOOLBAR_HEIGHT_PX = 100; // on a phone; it covers the words at the bottom of the viewport

export class ProofPage {
  words = [];
  current = undefined;
  emptyReason = "ranking"; // null if there are words
  #wordsByVersion = new Map(); // by key and stamp, so that a word returns with its edits after an undo
  #observer = new IntersectionObserver((changes) => this.#recordVisibility(changes), {
    threshold: MIN_VISIBLE_RATIO,
    rootMargin: `0px 0px -${TOOLBAR_HEIGHT_PX}px 0px`,
  });

  get keys() {
    return this.words.map((word) => word.key);
  }

  /** The words that confirming the page decides. */
  get includedWords() {
    return this.words.filter((word) => word.wasVisible && !word.isOmitted);
  }

  /** Replaces the words with the most frequent available ones, except `omittedKeys`. */
  async load(omittedKeys) {
    const reply = await postJson(settings.assign, { held: this.keys, omitted: omittedKeys.slice(-MAX_OMITTED_COUNT) });
    const list = Object.assign(document.createElement("ol"), { innerHTML: reply.html });
    this.emptyReason = reply.empty_reason;
    this.words = [...list.children].map((element) => {
      const version = `${element.dataset.key} ${element.dataset.stamp}`;
      if (!this.#wordsByVersion.has(version)) this.#wordsByVersion.set(version, new ProofWord(element));
      return this.#wordsByVersion.get(version);
    });
    $("words").replaceChildren(...this.words.map((word) => word.element));
    scrollTo(0, 0);
    this.#observer.disconnect();
    this.current = this.words[0];
    this.render();
    for (const word of this.words) {
      word.updateWidth();
      this.#observer.observe(word.element);
    }
  }

  findWord(element) {
    return this.words.find((word) => word.element.contains(element));
  }

  selectWord(word) {
    this.current = word;
    word.wasVisible = true;
    word.focus();
    word.element.scrollIntoView({ block: "nearest" });
  }

  moveSelection(steps) {
    this.selectWord(this.words[Math.min(Math.max(this.words.indexOf(this.current) + steps, 0), this.words.length - 1)]);
  }

  render() {
    for (const word of this.words) word.renderState(word === this.current);
    for (const element of document.querySelectorAll("[data-empty]")) element.hidden = element.dataset.empty !== this.emptyReason;
    for (const element of document.querySelectorAll("[data-needs-words]")) element.hidden = !this.words.length;
    for (const button of $("toolbar").querySelectorAll("[data-command]"))
      button.ariaPressed = button.dataset.command === this.current?.mark;
    this.#renderCounts();
  }

  #renderCounts() {
    const includedWords = this.includedWords,
      counts = {
        changed: includedWords.filter((word) => word.isChanged).length,
        omitted: this.words.filter((word) => word.isOmitted).length,
        unseen: this.words.filter((word) => !word.wasVisible).length,
      };
    $("confirm").textContent = formatPhrase(includedWords.length ? "confirm" : "next-page", { count: includedWords.length });
    $("summary").textContent = Object.entries(counts)
      .flatMap(([name, count]) => (count ? formatPhrase(`${name}-count`, { count }) : []))
      .join(" ");
  }

  #recordVisibility(changes) {
    for (const { target, intersectionRatio } of changes) {
      const word = this.findWord(target);
      if (word && intersectionRatio >= MIN_VISIBLE_RATIO) word.wasVisible = true;
    }
    this.#renderCounts();
  }
}
