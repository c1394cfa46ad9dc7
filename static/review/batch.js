// The cards leased to a reviewer. The first card is displayed, and only the reviewer's own action replaces it.

import { Card } from "./card.js";
import { postJson, RejectedError, releaseLeases } from "./server.js";

const RETRY_MS = 3000;

export class Batch {
  cards = [];
  counts = { open: 0, held: 0, skipped: 0, answered: 0, batch: 2 };
  isExhausted = false; // the server has no more cards to assign
  onward = null; // once exhausted, the next queue with a word for this reviewer: {label, address}
  failure = null;
  #isRefilling = false;
  #needsRefill = false;
  #replaceHidden = false;
  #modifiedKeys = new Set(); // keys modified since the last request was sent

  constructor(url, outbox, onChange) {
    Object.assign(this, { url, outbox, onChange });
  }

  get current() {
    return this.cards[0];
  }

  get isFinished() {
    return this.isExhausted;
  }

  /** Removes the cards with `keys` and returns them. Schedules a refill once the batch is half empty. */
  removeCards(keys) {
    const removedCards = this.cards.filter((card) => keys.includes(card.key));
    this.cards = this.cards.filter((card) => !removedCards.includes(card));
    for (const key of keys) this.#modifiedKeys.add(key);
    this.isExhausted = false;
    if (this.cards.length <= this.counts.batch / 2) queueMicrotask(() => this.refill());
    return removedCards;
  }

  /** Leases `cards` again, moves those that are still available to the front, and returns them. */
  async restoreCards(cards) {
    const response = await this.#requestCards([
      ...new Set([...cards, ...this.cards].map((card) => card.key)),
    ]);
    const restoredCards = cards.filter((card) => !response.lost.includes(card.key));
    this.cards = [
      ...restoredCards,
      ...this.cards.filter((existing) => !restoredCards.some((card) => card.key === existing.key)),
    ];
    for (const card of restoredCards) this.#modifiedKeys.add(card.key);
    this.#appendCards(response.cards);
    return restoredCards;
  }

  /** Refills the batch, renews its leases and updates the counts. `replaceHidden` replaces all cards but the first. */
  async refill({ replaceHidden = false } = {}) {
    this.#needsRefill = true;
    this.#replaceHidden ||= replaceHidden;
    if (this.#isRefilling) return;
    this.#isRefilling = true;
    while (this.#needsRefill) {
      this.#needsRefill = false;
      this.#modifiedKeys.clear();
      const unsaved = this.outbox.keys,
        hiddenCards = this.#replaceHidden ? this.cards.slice(1) : [];
      this.#replaceHidden = false;
      try {
        const response = await this.#requestCards(
          this.cards.filter((card) => !hiddenCards.includes(card)).map((card) => card.key),
        );
        // One of `hiddenCards` may have become the current card during the request.
        const droppedCards = this.cards.filter((card, index) => index && hiddenCards.includes(card));
        this.cards = this.cards.filter((card) => !droppedCards.includes(card));
        this.#applyResponse(response, unsaved);
        releaseLeases(
          droppedCards.map((card) => card.key).filter((key) => !this.cards.some((card) => card.key === key)),
        );
        this.failure = null;
      } catch (error) {
        this.failure = error;
        this.#needsRefill = false;
        if (!(error instanceof RejectedError)) setTimeout(() => this.refill(), RETRY_MS);
      }
      this.onChange();
    }
    this.#isRefilling = false;
  }

  async #requestCards(keys) {
    const requestTime = performance.now();
    const response = await postJson(this.url, { cards: keys, unsaved: this.outbox.keys });
    return { ...response, cards: response.cards.map((html) => new Card(html, requestTime)) };
  }

  #appendCards(assignedCards) {
    const knownKeys = new Set([...this.#modifiedKeys, ...this.cards.map((card) => card.key)]);
    this.cards.push(...assignedCards.filter((card) => !knownKeys.has(card.key)));
  }

  #applyResponse({ cards, lost, counts, onward }, unsaved) {
    // `counts` and `lost` are valid only if the server had received every action.
    if (!unsaved.length && !this.#modifiedKeys.size) {
      this.counts = counts;
      if (this.current) this.current.isLost = lost.includes(this.current.key);
      this.cards = this.cards.filter((card, index) => !index || !lost.includes(card.key));
    }
    this.#appendCards(cards);
    this.onward = onward;
    this.isExhausted = !this.cards.length && !cards.length && !this.#modifiedKeys.size;
    this.#needsRefill ||= !this.cards.length && !this.isExhausted;
  }
}
