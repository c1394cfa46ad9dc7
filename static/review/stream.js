// The stream's batch. The server updates its model after each decision while the next card is displayed, and the hidden
// cards are then reassigned. The reviewer therefore waits for an update only if the batch is empty.

import { Batch } from "./batch.js";
import { postJson, RejectedError, settings } from "./server.js";

const RETRY_MS = 1000;
const LONG_WAIT_MS = 3000; // the wait that the server requests when ten reviewers are active
const WAITS_PER_OFFER = 5;

export class Stream extends Batch {
  progress = ""; // a sentence that describes the review's progress
  #waitMs = 0; // the wait that the server last requested
  #lastOfferTime = performance.now();
  #isUpdating = false;
  #isModelStale = true; // an action has occurred since the last model update

  /** An empty batch means that no words remain only if the server has selected candidates since the last action. */
  get isFinished() {
    return this.isExhausted && !this.#isUpdating && !this.#isModelStale;
  }

  /** Returns true if this desk may search for a policy now. The search is expensive, so large teams are throttled. */
  claimOfferSlot() {
    if (this.#waitMs > LONG_WAIT_MS && performance.now() < this.#lastOfferTime + WAITS_PER_OFFER * this.#waitMs) return false;
    this.#lastOfferTime = performance.now();
    return true;
  }

  removeCards(keys) {
    this.#isModelStale = true;
    return super.removeCards(keys);
  }

  async refill(options) {
    await super.refill(options);
    if (this.#isModelStale && !this.#isUpdating && !this.outbox.items.length) this.updateModel();
  }

  async updateModel() {
    this.#isModelStale = true;
    if (this.#isUpdating) return;
    this.#isUpdating = true;
    while (this.#isModelStale) {
      this.#isModelStale = false;
      try {
        const { wait, has_more: hasMore, progress } = await postJson(settings.learn, {});
        this.progress = progress;
        this.#waitMs = 1000 * wait;
        // In a large team, one desk triggers the model update and the others retain their cards.
        if (!wait || !this.cards.length) await super.refill({ replaceHidden: !wait });
        // Other reviewers may have leased all the new words before this desk was assigned any.
        if (wait || (hasMore && !this.cards.length && this.counts.held)) await this.#waitForRetry(this.#waitMs);
      } catch (error) {
        this.failure = error;
        this.onChange();
        if (!(error instanceof RejectedError)) await this.#waitForRetry(RETRY_MS);
      }
    }
    this.#isUpdating = false;
    this.onChange();
  }

  /** Marks the model as stale and waits for `delay` milliseconds, or less if the batch becomes empty. */
  async #waitForRetry(delay) {
    this.#isModelStale = true;
    do await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    while ((delay -= RETRY_MS) > 0 && this.cards.length);
  }
}
