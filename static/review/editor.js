// A word whose breaks can be edited, on a card or a proofreading page. Offsets count code points, as the server's do.

import {
  describeBreak,
  isDiscouraged,
  isInText,
  parseBreaks,
  createBreak,
  setBreak,
  formatSigns,
  formatBreaks,
} from "./breaks.js";
import { formatPhrase } from "./server.js";

const BREAK_MARKS = "-‐‑–=·‧•∙⋅*.|\u00ad ";
const KIND_MARKS = /^(?:[<>=~]+\.*|-\.+)$/;
const PADDING_EMS = 1;

function foldCase(letter) {
  // Upper case first, so that ς and σ, and ı and i typed for I, compare alike.
  return letter.replace("’", "'").replace("İ", "i").toUpperCase().toLowerCase().replace("ß", "ss");
}

export class WordEditor {
  /** `element` contains `review/letters.html`. Its data attributes, such as `spelling` and `start`, become fields. */
  constructor(element) {
    Object.assign(this, element.dataset, { element });
    this.gaps = [...this.element.querySelectorAll(".cut")];
    this.initialBreaks = parseBreaks(this.start);
    this.reset();
    this.cursor = Math.max(
      this.gaps.findIndex((gap) => gap.classList.contains("questioned")),
      0,
    );
  }

  /** The word with its current breaks, as a marked text. */
  get markedText() {
    return formatBreaks(this.spelling, this.breaks);
  }

  /** Sets `--ems` to the word's width plus PADDING_EMS, so that the font size rarely changes during editing. */
  updateWidth() {
    if (!this.element.isConnected) return;
    const letters = this.element.querySelector(".letters");
    const width = [...letters.children].reduce((sum, part) => sum + part.getBoundingClientRect().width, 0);
    const ems = width / parseFloat(getComputedStyle(letters).fontSize);
    if (ems > Number(letters.style.getPropertyValue("--ems"))) letters.style.setProperty("--ems", ems + PADDING_EMS);
  }

  focus() {
    this.gaps.forEach((gap, index) => (gap.tabIndex = index === this.cursor ? 0 : -1));
    this.gaps[this.cursor]?.focus({ preventScroll: true });
  }

  /** Moves the cursor by `steps` gaps. Positive is to the right on screen, in either writing direction. */
  moveCursor(steps) {
    const rightToLeft = getComputedStyle(this.element.querySelector(".letters")).direction === "rtl";
    this.cursor = Math.min(Math.max(this.cursor + (rightToLeft ? -steps : steps), 0), this.gaps.length - 1);
    this.focus();
  }

  toggleBreak(gap = this.gaps[this.cursor]) {
    if (!this.gaps.includes(gap)) return;
    this.cursor = this.gaps.indexOf(gap);
    if (!this.breaks.delete(this.#cursorGap)) setBreak(this.breaks, this.#cursorGap);
    this.#render();
    this.focus();
  }

  /**
   * Applies `transformMarks` to the marks of the break at the cursor, creating the break if there is none. Returns the
   * description to announce.
   */
  updateMarks(transformMarks) {
    if (!this.gaps.length) return "";
    if (!this.breaks.has(this.#cursorGap)) setBreak(this.breaks, this.#cursorGap);
    const breakInfo = this.breaks.get(this.#cursorGap);
    this.breaks.set(this.#cursorGap, { ...breakInfo, marks: transformMarks(breakInfo.marks) });
    this.#render();
    this.focus();
    return this.gaps[this.cursor].getAttribute("aria-description") || formatPhrase("plain");
  }

  reset() {
    this.setMarkedText(this.start);
  }

  setMarkedText(markedText) {
    this.breaks = parseBreaks(markedText);
    this.#render();
  }

  /** Displays the breaks in `typed`, which may be a prefix of the word. Returns true if it spells the whole word. */
  applyTypedText(typed) {
    const { marksByGap, letterCount } = this.#parseTypedText(typed) ?? {};
    if (!marksByGap) return false;
    const hasKinds =
      /[<>~]/.test(typed) || (this.kinds && [...marksByGap.values()].some((marks) => KIND_MARKS.test(marks)));
    // If `typed` specifies no kinds, unchanged breaks retain theirs.
    const isRetained = ([gap, breakInfo]) =>
      breakInfo.start > letterCount || (!hasKinds && (marksByGap.has(gap) || !isInText(breakInfo)));
    this.breaks = new Map([...this.initialBreaks].filter(isRetained));
    for (const [gap, marks] of marksByGap) {
      setBreak(this.breaks, gap);
      if (hasKinds && KIND_MARKS.test(marks))
        this.breaks.set(gap, createBreak(gap, marks.replace(/^~(?![<>=~])/, "-")));
    }
    this.#render();
    return letterCount === [...this.spelling].length;
  }

  matchesSpelling(typed) {
    return this.#parseTypedText(typed)?.letterCount === [...this.spelling].length;
  }

  /** Parses `typed` into {marksByGap, letterCount}. Returns null if its letters or gaps do not match the word. */
  #parseTypedText(typed) {
    const letters = [...this.spelling],
      marksByGap = new Map();
    let letterCount = 0;
    for (const character of typed.normalize("NFC").trim()) {
      if (letterCount < letters.length && foldCase(character) === foldCase(letters[letterCount])) letterCount += 1;
      else if (!`${BREAK_MARKS}<>~`.includes(character)) return null;
      // The second character of a literal hyphen, written --, is not a break.
      else if (letters[letterCount - 1] !== "-")
        marksByGap.set(letterCount, (marksByGap.get(letterCount) ?? "") + character);
    }
    const validGaps = new Set(this.gaps.map((gap) => Number(gap.dataset.gap)));
    return [...marksByGap.keys()].every((gap) => validGaps.has(gap)) ? { marksByGap, letterCount } : null;
  }

  get #cursorGap() {
    return Number(this.gaps[this.cursor].dataset.gap);
  }

  #render() {
    for (const button of this.gaps) {
      const gap = Number(button.dataset.gap),
        breakInfo = this.breaks.get(gap),
        phraseNames = breakInfo ? describeBreak(breakInfo) : [];
      button.setAttribute("aria-pressed", Boolean(breakInfo));
      button.classList.toggle("edited", formatSigns(breakInfo) !== formatSigns(this.initialBreaks.get(gap)));
      button.classList.toggle("change", Boolean(breakInfo?.replacement));
      button.classList.toggle("discouraged", Boolean(breakInfo) && isDiscouraged(breakInfo));
      const description = phraseNames.map((name) => formatPhrase(name, { word: formatSigns(breakInfo) })).join(", ");
      for (const [name, value] of [
        ["data-signs", formatSigns(breakInfo)],
        ["aria-description", description],
        ["title", description],
      ]) {
        if (description) button.setAttribute(name, value);
        else button.removeAttribute(name);
      }
    }
    this.updateWidth();
  }
}
