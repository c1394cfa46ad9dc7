// The proofreading page. Unlike the desk it waits for the server, and keeps the words on screen until they are saved.

import { $, showOutbox, showWarning } from "./display.js";
import { bindShortcuts } from "./keys.js";
import { generateToken, Outbox } from "./outbox.js";
import { ProofPage } from "./proof_page.js";
import { formatPhrase, IDLE_MS, postJson, releaseLeases, RENEW_MS, settings } from "./server.js";

const RETRY_MS = 2000;

const page = new ProofPage();
const undoStack = []; // for each confirmed page: {token, omittedKeys}; there is no token if nothing was decided
const outbox = new Outbox(settings.act, settings.owner, { onReply: handleReply, onChange: () => showOutbox(outbox) });
let onSettled = null; // receives the reply to the outbox's last action
let isBusy = false,
  hasUnparsedText = false, // the text field does not spell the current word
  lastActiveTime = Date.now();

function handleReply({ action }, reply, errorMessage) {
  if (errorMessage) showWarning(errorMessage);
  if (reply?.warning) {
    const staleWords = page.words.filter((word) => reply.stale.includes(word.key) && word.isChanged);
    const typedTexts = staleWords.map((word) => word.markedText).join(", ");
    const suffix = typedTexts && formatPhrase("stale-words", { word: typedTexts });
    showWarning(`${reply.warning} ${suffix}`, { thread: reply.thread });
  }
  if (!outbox.items.length) onSettled?.(reply);
}

/** Resolves to the reply to `action`, or to null if it is rejected or discarded. The outbox retries until then. */
function sendAction(action, keys) {
  return new Promise((resolve) => {
    onSettled = resolve;
    outbox.add(action, keys);
  });
}

/** Loads the next page. It retries while the server is unreachable or is still ranking the words. */
async function loadPage() {
  for (;;) {
    try {
      await page.load(undoStack.flatMap((step) => step.omittedKeys));
      $("hint").textContent = "";
      if (page.emptyReason !== "ranking") return;
    } catch (error) {
      $("hint").textContent = error.message;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Runs the async `operation`, during which the page ignores all commands. */
async function runExclusively(operation) {
  const setBusy = (value) => ($("desk").ariaBusy = $("words").inert = $("toolbar").inert = isBusy = value);
  setBusy(true);
  try {
    await operation();
  } finally {
    setBusy(false);
    render();
    if (hasUnparsedText) $("typed").focus();
    else page.current?.focus();
  }
}

function render() {
  page.render();
  $("undo").hidden = !undoStack.length;
  if (!hasUnparsedText) $("typed").value = page.current?.markedText ?? "";
}

async function confirmPage() {
  const words = page.includedWords,
    token = words.length ? generateToken() : null;
  $("warnings").replaceChildren();
  $("last").textContent = "";
  if (token) {
    const action = { type: "decide", token, decisions: words.map((word) => word.decision) };
    const reply = await sendAction(action, words.map((word) => word.key));
    if (!reply) return;
    if (!reply.warning) $("last").textContent = reply.message || formatPhrase("saved-count", { count: reply.decided });
  }
  undoStack.push({ token, omittedKeys: page.words.filter((word) => word.isOmitted).map((word) => word.key) });
  await loadPage();
}

async function undoPage() {
  const step = undoStack.pop();
  $("warnings").replaceChildren();
  const reply = step.token ? await sendAction({ type: "undo", of: step.token }, []) : {};
  if (!reply) return;
  $("last").textContent = reply.warning ? "" : formatPhrase("page-undone");
  await loadPage();
}

/** Lets the server parse a text that does not spell the current word. It may stand for a spelling change. */
async function parseTypedText() {
  try {
    const reply = await postJson(settings.act, { type: "read", word: page.current.start, typed: $("typed").value });
    page.current.setMarkedText(reply.reading);
    hasUnparsedText = false;
  } catch (error) {
    $("hint").textContent = error.message;
  }
}

const wordCommands = {
  select: (_word, target) => page.selectWord(page.findWord(target)),
  toggle(_word, target) {
    if (target) page.selectWord(page.findWord(target));
    page.current.toggleBreak(target);
  },
  left: (word) => word.moveCursor(-1),
  right: (word) => word.moveCursor(1),
  up: () => page.moveSelection(-1),
  down: () => page.moveSelection(1),
  first: () => page.moveSelection(-Infinity),
  last: () => page.moveSelection(Infinity),
  save: (word) => (word === page.words.at(-1) ? $("confirm").focus() : page.moveSelection(1)),
  skip: (word) => word.toggleMark("skip"),
  loanword: (word) => word.toggleMark("loanword"),
  exclude: (word) => word.toggleMark("exclude"),
  type() {
    $("typed").focus();
    $("typed").select();
  },
  leaveField: (word) => word.focus(),
  close(word) {
    hasUnparsedText = false;
    word.mark = "";
    word.reset();
    word.focus();
  },
  confirm: () => runExclusively(confirmPage),
};

function runCommand(command, target) {
  if (isBusy) return;
  lastActiveTime = Date.now();
  $("hint").textContent = "";
  if (hasUnparsedText && command !== "close") return runExclusively(parseTypedText);
  if (command === "undo") return undoStack.length && runExclusively(undoPage);
  if (page.current) wordCommands[command]?.(page.current, target);
  render();
}

bindShortcuts(runCommand, () => Boolean(page.current));
$("desk").addEventListener("click", ({ target, detail }) => {
  const command = target.closest("[data-command]")?.dataset.command;
  if (target.matches(".cut")) runCommand("toggle", target);
  else if (page.findWord(target)) runCommand("select", target);
  // The second click of a double click would apply to another page.
  else if (command && detail < 2) {
    page.current?.focus();
    runCommand(command);
  }
});
$("typed").addEventListener("input", ({ target: { value } }) => {
  hasUnparsedText = !page.current.matchesSpelling(value);
  if (!hasUnparsedText) page.current.applyTypedText(value);
  page.render();
});
$("typing").addEventListener("submit", (event) => {
  event.preventDefault();
  runCommand("leaveField");
});
$("retry").addEventListener("click", () => outbox.send());
$("discard").addEventListener("click", () => outbox.discardFirst());
addEventListener("scroll", () => (lastActiveTime = Date.now()));
addEventListener("beforeunload", (event) => {
  if (outbox.items.length || page.includedWords.some((word) => word.isChanged || word.mark)) event.preventDefault();
});
addEventListener("pagehide", () => releaseLeases(page.keys));
setInterval(() => {
  if (page.current && Date.now() - lastActiveTime < IDLE_MS)
    postJson(settings.act, { type: "renew", keys: page.keys }).catch(() => {}); // on failure, the leases expire
}, RENEW_MS);

runExclusively(async () => {
  // Actions that an earlier page left unsent come first, or their words would be assigned again.
  if (outbox.items.length) await Promise.all([new Promise((resolve) => (onSettled = resolve)), outbox.send()]);
  await loadPage();
});
