// Sends a reviewer's actions one at a time, in order. Until the server has answered, an action is kept in
// the browser's storage, so it outlives the page. Its token makes a second sending harmless.

import { postJson, RejectedError } from "./server.js";

const MAX_RETRY_DELAY_MS = 15000;

export function generateToken() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * Returns `callback(localStorage)`, or undefined if storage is full or forbidden. The in-memory queue and the warning
 * on leaving the page are then the only protection.
 */
function accessStorage(callback) {
  try {
    return callback(localStorage);
  } catch {
    return undefined;
  }
}

export class Outbox {
  items = []; // {name, action, keys, done}
  failure = null;
  #isSending = false;
  #failureCount = 0;
  #timer = 0;
  #lastTimestamp = 0;
  #resolversByItem = new Map(); // by item: the functions that settle its promise

  /**
   * Sends actions to `url`, starting with those stored for `owner`. `onReply(item, reply, errorMessage)` is called once
   * per item, with neither a reply nor a message if it was discarded. `onChange()` follows each state change.
   */
  constructor(url, owner, { onReply, onChange }) {
    Object.assign(this, { url, prefix: `review:${owner}:`, onReply, onChange });
    const names = accessStorage((storage) => Object.keys(storage)) ?? [];
    for (const name of names.filter((name) => name.startsWith(this.prefix)).sort()) {
      const item = accessStorage((storage) => JSON.parse(storage.getItem(name)));
      if (item) this.items.push(item);
    }
  }

  get keys() {
    return this.items.flatMap((item) => item.keys);
  }

  /**
   * Queues `action` on the words `keys`, and returns its item. `successMessage` is shown once the server has applied
   * the action exactly as requested.
   */
  add(action, keys, successMessage = "") {
    this.#lastTimestamp = Math.max(Date.now(), this.#lastTimestamp + 1);
    const item = { name: `${this.prefix}${this.#lastTimestamp}:${generateToken()}`, action, keys, done: successMessage };
    accessStorage((storage) => storage.setItem(item.name, JSON.stringify(item)));
    this.items.push(item);
    this.onChange();
    if (!this.failure) this.send();
    return item;
  }

  /** Resolves to the server's reply to `item`, or null if it was rejected. Rejects as soon as any request fails. */
  waitForReply(item) {
    const reply = new Promise((resolve, reject) => this.#resolversByItem.set(item, { resolve, reject }));
    this.send();
    return reply;
  }

  discardFirst() {
    if (!this.#isSending && this.items.length) this.#completeFirst(null, "");
    this.send();
  }

  async send() {
    if (this.#isSending) return;
    this.#isSending = true;
    clearTimeout(this.#timer);
    while (this.items.length) {
      let reply = null, errorMessage = "";
      try {
        reply = await postJson(this.url, this.items[0].action);
      } catch (error) {
        if (!(error instanceof RejectedError)) {
          this.failure = error;
          for (const { reject } of this.#resolversByItem.values()) reject(error);
          this.#resolversByItem.clear();
          this.#timer = setTimeout(() => this.send(), Math.min(1000 * 2 ** this.#failureCount++, MAX_RETRY_DELAY_MS));
          break;
        }
        errorMessage = error.message;
      }
      this.#completeFirst(reply, errorMessage);
    }
    this.#isSending = false;
    this.onChange();
  }

  #completeFirst(reply, errorMessage) {
    const item = this.items.shift();
    accessStorage((storage) => storage.removeItem(item.name));
    this.failure = null;
    this.#failureCount = 0;
    this.onReply(item, reply, errorMessage);
    this.#resolversByItem.get(item)?.resolve(reply);
    this.#resolversByItem.delete(item);
    this.onChange();
  }
}
