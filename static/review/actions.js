// A reviewer's actions at the desk. The next word is displayed immediately, and the outbox saves in the background. An
// action's result is reported only after the server has replied.

import { $, formatKeys, showOffer, showWarning } from "./display.js";
import { Batch } from "./batch.js";
import { recordSavedWords } from "./evidence.js";
import { generateToken, Outbox } from "./outbox.js";
import { postJson, releaseLeases, formatPhrase, settings } from "./server.js";
import { Stream } from "./stream.js";
import { DecisionTable } from "./table.js";

const OFFER_DELAY_MS = 250;
const LONG_QUEUE_LENGTH = 100;

export const outbox = new Outbox(settings.act, settings.owner, {
  onReply: handleReply,
  onChange: () => dispatchDeskEvent("changed"),
});
export const table = new DecisionTable($("table"));
export const batch = new (settings.learn ? Stream : Batch)(settings.assign, outbox, () => dispatchDeskEvent("changed"));
export const session = {
  decided: new Map(), // by token: the number of words for which the server accepted the decision
  correction: null, // the last one: {token, old, new, is_correction}
};
const undoStack = []; // {token, keys, cards, size, undo, group}

function dispatchDeskEvent(name, detail) {
  $("desk").dispatchEvent(new CustomEvent(name, { detail }));
}

export function sendAction(action, keys, successMessage, progressPhrase = "saving") {
  $("last").textContent = formatPhrase(progressPhrase, { word: formatKeys(keys) });
  return outbox.add(action, keys, successMessage);
}

/**
 * Sends `action`, removes the words `keys` from the batch, and returns the action's token. `undoAction` overrides the
 * default action that reverses it.
 */
export function completeItems(action, keys, successMessage, undoAction) {
  const token = generateToken(),
    group = batch.current?.group;
  sendAction({ ...action, token }, keys, successMessage);
  const step = { token, keys, cards: batch.removeCards(keys), size: action.decisions?.length ?? 0 };
  step.undo = undoAction ?? { type: "undo", of: token };
  step.group = action.decisions && step.cards.some((card) => card.group === group) ? group : "";
  undoStack.push(step);
  if (step.size) batch.counts.open -= step.cards.length;
  adjustGroupCounts(batch.cards, step, 1);
  return token;
}

function adjustGroupCounts(cards, step, sign) {
  for (const card of cards) if (step.group && card.group === step.group) card.decrementGroupCount(sign * step.size);
}

function buildDecision(word, verdict, hyphenations, kinds = false) {
  const { key, spelling, stamp, edges, proposals, shown, changedLoanword } = word;
  return {
    word: spelling ?? key,
    verdict,
    readings: hyphenations,
    kinds,
    seen: stamp,
    edges: Boolean(edges),
    offered: proposals?.[0] ?? shown,
    shown,
    loanword: changedLoanword,
  };
}

/**
 * Sends `verdict` and `hyphenations` for `card`. `kinds` is true if `hyphenations` specify the kind of every break, as
 * a card's marked texts do.
 */
export function decideCard(card, verdict, hyphenations, kinds = true) {
  const [hyphenation] = hyphenations,
    { isListed } = card;
  const message = formatPhrase(hyphenations.length === 1 && !isListed ? "set" : verdict, {
    word: hyphenations.join(", ") || card.spelling,
  });
  const token = completeItems(
    { type: "decide", decisions: [buildDecision(card, verdict, hyphenations, kinds)] },
    [card.key],
    card.isLoanword ? `${message} ${formatPhrase("loanword")}` : message,
  );
  const rejected = [card.start, ...card.proposals].find((text) => text !== hyphenation);
  if (hyphenations.length === 1 && rejected && !card.edges && !card.blind && !card.isLoanword) {
    session.correction = { token, old: rejected, new: hyphenation, is_correction: isListed && rejected === card.text };
    showOffer(0);
  }
}

export function decideRows(field, verdict) {
  const rows = table.selectedRows;
  if (!rows.length) return;
  const decisions = rows.map((row) => buildDecision({ ...row, edges: settings.edges, shown: row.text, proposals: [row.proposal] }, verdict, [row[field]]));
  completeItems(
    { type: "decide", decisions },
    rows.map((row) => row.key),
    formatPhrase("many", { count: rows.length }),
  );
  clearCorrection();
  closeTable();
}

export function applyPolicy() {
  const keys = table.selectedRows.map((row) => row.key);
  if (!keys.length) return;
  completeItems({ type: "policy", ...table.policy, keys }, keys);
  clearCorrection();
  closeTable();
}

export function closeTable() {
  const retainedKeys = new Set([...batch.cards.map((card) => card.key), ...outbox.keys]);
  releaseLeases(table.keys.filter((key) => !retainedKeys.has(key)));
  table.close();
  batch.current?.focus();
}

/** Undoes the last action. Waits for the reply, so that no keystroke applies to a word that is not restored. */
export async function undoLastAction() {
  const step = undoStack.pop();
  if (!step) throw new Error(formatPhrase("nothing-to-undo"));
  if (session.correction?.token === step.token) clearCorrection();
  const item = sendAction(step.undo, step.keys, formatPhrase("undo", { word: formatKeys(step.keys) }), "undoing");
  const reply = await outbox.waitForReply(item).catch(() => Promise.reject(new Error(formatPhrase("undo-later"))));
  if (!reply || reply.thread) throw new Error(""); // a warning already shows the reason
  for (const card of step.cards) card.reset();
  await restoreCards(step);
}

export async function restoreCards(step) {
  const current = batch.current,
    cards = await batch.restoreCards(step.cards);
  if (step.cards.length && !cards.length) throw new Error(formatPhrase("not-back", { word: formatKeys(step.keys) }));
  current?.reset();
  adjustGroupCounts(
    batch.cards.filter((card) => !cards.includes(card)),
    step,
    -1,
  );
  batch.refill();
}

function handleReply({ action, keys, done: successMessage = "" }, reply, errorMessage) {
  if (reply?.decided) session.decided.set(action.token, reply.decided);
  if (reply && ["decide", "undo"].includes(action.type)) recordSavedWords(keys);
  if (reply && action.type === "undo") session.decided.delete(action.of);

  $("last").textContent = reply && !reply.warning ? reply.message || successMessage : "";
  if (reply?.warning) showWarning(reply.warning, { thread: reply.thread });
  if (!reply) {
    const word =
      action.text ||
      formatKeys(action.decisions?.flatMap(({ readings: hyphenations }) => hyphenations) ?? []) ||
      formatKeys(keys);
    const step = undoStack.find(({ token }) => token === action.token);
    const phrase = !errorMessage ? "discarded" : action.type === "undo" ? "not-undone" : "refused";
    showWarning(`${formatPhrase(phrase, { word })} ${errorMessage}`, {
      reopen: step?.cards.length && (() => dispatchDeskEvent("reopen", step)),
    });
  }
  if (action.token && action.token === session.correction?.token) {
    if (reply?.decided && !reply.warning) setTimeout(fetchOffer, OFFER_DELAY_MS, session.correction);
    else clearCorrection();
  }
  // A routine decision in a long queue needs no refill: the batch is refilled once it is half empty.
  const isRoutine = action.type === "decide" && keys.length === 1 && reply && !reply.warning && !reply.message;
  if (!outbox.items.length && !(isRoutine && batch.counts.open > LONG_QUEUE_LENGTH)) batch.refill();
  if (reply && ["decide", "policy", "undo"].includes(action.type)) batch.updateModel?.();
}

function clearCorrection() {
  session.correction = null;
  showOffer(0);
}

async function fetchOffer(correction) {
  if (correction !== session.correction || batch.claimOfferSlot?.() === false) return;
  // A failure is ignored here: pressing O retries and shows the error.
  const response = await postJson(settings.sameCorrection, correction).catch(() => null);
  if (response && correction === session.correction)
    showOffer(response.count, response.policy ?? correction.new, Boolean(response.policy));
}
