// Keeps a card's evidence current. Cards are assigned in advance, so theirs lacks the reviewer's latest decisions.

import { postJson, settings } from "./server.js";

const PREFIX_LENGTH = 3; // forms of one stem are assumed to share this many letters
const saveTimesByKey = new Map();

/** Records that the server has just saved or undone the decisions on `keys`. */
export function recordSavedWords(keys) {
  for (const key of keys) saveTimesByKey.set(key, performance.now());
}

/** Replaces the evidence of `card` if a word that may belong to it has been decided since it was requested. */
export async function refreshEvidence(card) {
  if (card.blind) return; // it shows no evidence
  const letters = [...card.key],
    gaps = card.gaps.filter((gap) => gap.matches(".questioned")).map((gap) => Number(gap.dataset.gap));
  const contexts = [letters.slice(0, PREFIX_LENGTH), ...gaps.map((gap) => letters.slice(gap - 1, gap + 1))];
  const isRelated = (key) => key !== card.key && contexts.some((context) => key.includes(context.join("")));
  if (![...saveTimesByKey].some(([key, time]) => time > card.evidenceTime && isRelated(key))) return;
  const requestTime = (card.evidenceTime = performance.now());
  // After a failure the older evidence stays. The outbox reports an unreachable server.
  const reply = await postJson(settings.evidence, { word: card.spelling.replaceAll("-", "--"), gaps }).catch(() => null);
  if (reply && card.evidenceTime === requestTime) card.element.querySelector(".similar-words").innerHTML = reply.html;
}
