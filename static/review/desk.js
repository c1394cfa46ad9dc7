// The review desk. Commands run strictly in order: a command is queued until its card or table has loaded.

import { resetFields, cardCommands, deskCommands, tableCommands, fieldCommands } from "./commands.js";
import { $, showCard, showCounts, showOnward, showOutbox, showWarning } from "./display.js";
import { refreshEvidence } from "./evidence.js";
import { bindShortcuts } from "./keys.js";
import { IDLE_MS, postJson, releaseLeases, RENEW_MS, formatPhrase, settings } from "./server.js";
import { batch, closeTable, outbox, session, table } from "./actions.js";

const REPEATABLE_COMMANDS = ["left", "right", "kind", "rank", "loanword"]; // these do not advance to the next word, so double clicks count
const TEXT_COMMANDS = ["sendComment", "sendAsk"]; // if one of these is dropped, its text is shown in a warning
const pendingCommands = []; // [command, argument]
let isProcessing = false,
  lastActiveTime = Date.now();

/** Returns true if commands are queued or running, so the next keystroke may not apply to the current card. */
const hasPendingCommands = () => isProcessing || pendingCommands.length > 0;

function enqueueCommand(command, argument) {
  if (Date.now() - lastActiveTime > IDLE_MS) batch.refill();
  lastActiveTime = Date.now();
  $("hint").textContent = "";
  if ($("help").open) return ["close", "help"].includes(command) && $("help").close();
  if (command in fieldCommands) return !table.isOpen && fieldCommands[command](hasPendingCommands());
  if (!$("writing").hidden && command !== "close") {
    // A comment must be sent or cancelled first, or it would be attached to the next word.
    if ($("written").value) return $("written").focus();
    resetFields();
  }
  const number = command.match(/^take(\d+)$/)?.[1];
  pendingCommands.push(number ? ["take", Number(number)] : [command, argument]);
  processCommands();
}

/** Returns the handler of `command`, or null while a card is loading. Throws if the batch has failed or finished. */
function findHandler(command) {
  if (table.isOpen) return tableCommands[command] ?? (() => {});
  if (command in deskCommands) return deskCommands[command];
  if (batch.current) return (argument) => cardCommands[command]?.(batch.current, argument);
  if (batch.failure) throw batch.failure;
  if (batch.isFinished) throw new Error(formatPhrase("no-word"));
  return null;
}

async function processCommands() {
  if (isProcessing) return;
  isProcessing = true;
  try {
    for (renderDesk(); pendingCommands.length; renderDesk()) {
      const handler = findHandler(pendingCommands[0][0]);
      if (!handler) break;
      const result = handler(pendingCommands.shift()[1]);
      if (result instanceof Promise) {
        renderDesk(true);
        await result;
      }
    }
  } catch (error) {
    const droppedCommands = pendingCommands.splice(0);
    $("hint").textContent =
      `${error.message} ${droppedCommands.length && batch.current ? formatPhrase("ignored") : ""}`.trim();
    for (const [command, text] of droppedCommands)
      if (TEXT_COMMANDS.includes(command) && text) showWarning(formatPhrase("refused", { word: text }));
  }
  isProcessing = false;
  renderDesk();
}

/** Updates the page. `isAwaitingServer` is true while a command waits for a response. */
function renderDesk(isAwaitingServer = false) {
  $("desk").dataset.unsaved = outbox.items.length + pendingCommands.length + isAwaitingServer;
  $("stage").ariaBusy = isAwaitingServer;
  showOutbox(outbox);
  showCard(batch.current);
  if (batch.current && !pendingCommands.length) refreshEvidence(batch.current);
  const decided = [...session.decided.values()].reduce((sum, count) => sum + count, 0);
  showCounts({ ...batch.counts, open: batch.counts.open - batch.counts.answered, decided });
  showOnward(batch.onward);
  $("lost").hidden = !batch.current?.isLost;
  $("finished").hidden = Boolean(batch.current) || !batch.isFinished || isAwaitingServer;
  $("choosing").hidden = !settings.learn || Boolean(batch.current ?? batch.failure) || batch.isFinished;
  if (batch.progress) $("purpose").textContent = batch.progress;
  $("batch-error").textContent = batch.current ? "" : (batch.failure?.message ?? "");
}

$("desk").addEventListener("changed", processCommands);
$("desk").addEventListener("reopen", ({ detail }) => enqueueCommand("reopen", detail));
bindShortcuts(enqueueCommand, () => table.isOpen || hasPendingCommands());
$("desk").addEventListener("click", (event) => {
  const button = event.target.closest(".cut, [data-command]");
  // The second click of a double click would apply to the next word.
  if (!button || (event.detail > 1 && !REPEATABLE_COMMANDS.includes(button.dataset.command))) return;
  if (button.matches(".cut")) return enqueueCommand("toggle", button);
  // After a click, Enter and Space must act on the word again, not on this button.
  if (!button.closest("dialog")) batch.current?.focus();
  enqueueCommand(button.dataset.command);
});
$("typed").addEventListener("input", () => hasPendingCommands() || batch.current?.applyTypedText($("typed").value));
$("typed").addEventListener("blur", () => {
  // Valid input is already displayed on the card, where it can be edited further.
  if (!hasPendingCommands() && batch.current?.applyTypedText($("typed").value)) $("typed").value = "";
});
for (const [form, field] of [
  [$("typing"), $("typed")],
  [$("writing"), $("written")],
]) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = field.value.trim();
    resetFields();
    enqueueCommand(form.name || "save", text);
  });
}
$("retry").addEventListener("click", () => outbox.send());
$("discard").addEventListener("click", () => outbox.discardFirst());
addEventListener("online", () => outbox.send());
addEventListener("beforeunload", (event) => outbox.items.length + pendingCommands.length && event.preventDefault());
addEventListener("pagehide", () => releaseLeases([...batch.cards.map((card) => card.key), ...table.keys]));
// The browser can close a dialog by itself, as with a phone's Back button.
$("table").addEventListener("close", () => !table.isOpen && table.keys.length && closeTable());
setInterval(() => {
  if (Date.now() - lastActiveTime > IDLE_MS) return;
  batch.refill();
  if (table.isOpen) postJson(settings.act, { type: "renew", keys: table.keys }).catch(() => {}); // on failure, the leases expire
}, RENEW_MS);

outbox.send();
batch.refill();
