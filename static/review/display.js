// Renders the desk's elements around the card.

import { formatPhrase } from "./server.js";

export const $ = (id) => document.getElementById(id);
const MAX_LISTED_KEY_COUNT = 5;

export function formatKeys(keys) {
  return keys.slice(0, MAX_LISTED_KEY_COUNT).join(", ") + (keys.length > MAX_LISTED_KEY_COUNT ? ` … (${keys.length})` : "");
}

/** Displays `card`, and focuses it unless the focus is in a field or an open dialog. */
export function showCard(card) {
  if ($("stage").firstElementChild === (card?.element ?? null)) return;
  $("stage").replaceChildren(...(card ? [card.element] : []));
  card?.updateWidth();
  $("announcer").textContent = card?.spoken ?? "";
  if (document.activeElement !== $("typed")) $("typed").value = "";
  if (!document.activeElement.closest("input, select, dialog[open]")) card?.focus();
}

export function showCounts(counts) {
  for (const element of document.querySelectorAll("[data-counts]")) {
    const count = Math.max(counts[element.dataset.counts], 0);
    element.hidden = !count;
    element.querySelector("b").textContent = count.toLocaleString(document.documentElement.lang);
  }
}

export function showOutbox({ keys, failure }) {
  $("unsaved").hidden = !failure;
  if (!failure) return;
  $("unsaved").querySelector("[data-words]").textContent = formatKeys([...new Set(keys)]);
  $("unsaved").querySelector("[data-reason]").textContent = failure.message;
  $("unsaved").querySelector("a").hidden = !["signed-out", "other-reviewer"].includes(failure.reason);
}

export function showOnward(onward) {
  $("home").hidden = Boolean(onward);
  $("onward").hidden = !onward;
  if (onward) Object.assign($("onward"), { href: onward.address, textContent: formatPhrase("onward", { word: onward.label }) });
}

export function showOffer(count, text = "", isPolicy = false) {
  $("offer").hidden = !count;
  $("offer").querySelector("[data-policy]").hidden = !isPolicy;
  $("offer").querySelector("[data-correction]").hidden = isPolicy;
  $("offer").querySelector("b").textContent = count;
  $("offer").querySelector(".word").textContent = text;
}

/**
 * Shows `message` until it is dismissed, since the reviewer may already be several words ahead. `reopen` is an optional
 * callback that restores the cards, and `thread` an optional URL of the word's thread.
 */
export function showWarning(message, { reopen, thread } = {}) {
  const warning = $("warning").content.firstElementChild.cloneNode(true);
  warning.querySelector("span").textContent = message;
  Object.assign(warning.querySelector("a"), { href: thread, hidden: !thread });
  warning.querySelector("[data-reopen]").hidden = !reopen;
  warning.addEventListener("click", ({ target }) => {
    if (target.matches("button")) warning.remove();
    if (target.matches("[data-reopen]")) reopen();
  });
  $("warnings").prepend(warning);
}
