// Command handlers for the current card, the desk and the open table. A handler that cannot run throws an Error whose
// message is shown to the reviewer.

import { cycleKind, cycleRank, toggleDiscouraged } from "./breaks.js";
import { $ } from "./display.js";
import { generateToken } from "./outbox.js";
import { fetchText, postJson, formatPhrase, settings } from "./server.js";
import {
  closeTable,
  decideCard,
  decideRows,
  completeItems,
  batch,
  outbox,
  restoreCards,
  sendAction,
  session,
  applyPolicy,
  table,
  undoLastAction,
} from "./actions.js";

export const cardCommands = {
  keep(card) {
    if (card.predicted) return decideCard(card, "breaks", [card.start]);
    if (card.isBare) throw new Error(formatPhrase(card.blind ? "blind" : "no-listed"));
    if (card.excluded) return cardCommands.exclude(card);
    decideCard(card, "keep", [card.text]);
  },
  take(card, number) {
    if (card.predicted && number === 1) return cardCommands.keep(card);
    if (!card.proposals[number - 1]) throw new Error(formatPhrase("no-proposal"));
    decideCard(card, "breaks", [card.proposals[number - 1]]);
  },
  save(card, typed) {
    const variants = [...new Set(typed?.split(/\s+/))];
    if (variants.length > 1 && variants.every((variant) => card.matchesSpelling(variant)))
      return decideCard(card, "ambiguous", variants, false);
    if (typed && !card.applyTypedText(typed)) return saveWithChanges(card, typed);
    if (card.blind && !typed && card.markedText === card.start) throw new Error(formatPhrase("blind"));
    const isKept = card.markedText === card.text && !card.excluded && card.isListed;
    decideCard(card, isKept ? "keep" : "breaks", [card.markedText]);
  },
  kind: (card) => changeMarks(card, cycleKind),
  rank: (card) => changeMarks(card, cycleRank),
  discourage: (card) => changeMarks(card, toggleDiscouraged),
  both(card) {
    const alternatives = card.markedText === card.start ? card.proposals : [card.markedText];
    const hyphenations = [...new Set([...(card.isBare ? card.proposals : [card.start]), ...alternatives])];
    if (hyphenations.length < 2) throw new Error(formatPhrase("one-hyphenation"));
    decideCard(card, "ambiguous", hyphenations);
  },
  loanword(card) {
    card.setLoanword(!card.isLoanword);
    $("announcer").textContent = formatPhrase(card.isLoanword ? "loanword" : "not-loanword");
  },
  exclude: (card) => decideCard(card, "not_a_word", []),
  skip: ({ key, spelling }) =>
    completeItems({ type: "skip", key }, [key], formatPhrase("skip", { word: spelling }), {
      type: "unskip",
      keys: [key],
    }),
  sendAsk(card, text) {
    const word = card.markedText === card.text ? (card.proposals[0] ?? card.start) : card.markedText;
    completeItems({ type: "ask", word, text }, [card.key], formatPhrase("ask", { word: card.spelling }));
  },
  sendComment(card, text) {
    if (!text) return;
    sendAction(
      { type: "comment", token: generateToken(), word: card.text, text },
      [card.key],
      formatPhrase("comment", { word: card.spelling }),
    );
    card.addComment(text);
  },
  left: (card) => card.moveCursor(-1),
  right: (card) => card.moveCursor(1),
  first: (card) => card.moveCursor(-Infinity),
  last: (card) => card.moveCursor(Infinity),
  toggle: (card, gap) => card.toggleBreak(gap),
  async group(card) {
    const response = await postJson(settings.group, { key: card.key, unsaved: outbox.keys });
    if (response.count < 2) throw new Error(formatPhrase("no-group"));
    table.open(response.html);
  },
  async inspect({ element, blind }) {
    if (blind) throw new Error(formatPhrase("blind"));
    const button = element.querySelector("[data-command=inspect]"),
      panel = element.querySelector(".inspection");
    if (!panel.hasChildNodes()) panel.innerHTML = await fetchText(button.dataset.url);
    panel.hidden = !panel.hidden;
    button.setAttribute("aria-expanded", !panel.hidden);
    panel.scrollIntoView({ block: "nearest" });
  },
};

function changeMarks(card, transformMarks) {
  if (card.kinds) $("announcer").textContent = card.updateMarks(transformMarks);
}

/** Saves `typed` when its letters differ from those of `card`. The server checks whether it is a spelling change. */
async function saveWithChanges(card, typed) {
  const response = await postJson(settings.act, { type: "read", word: card.text, typed }).catch((error) => error);
  if (response instanceof Error) {
    $("typed").value = typed;
    $("typed").focus();
    throw response;
  }
  card.setMarkedText(response.reading);
  cardCommands.save(card);
}

export const deskCommands = {
  undo: undoLastAction,
  reopen: restoreCards,
  help: () => $("help").showModal(),
  close() {
    if (!document.activeElement.matches("input")) $("warnings").firstElementChild?.remove();
    batch.current?.reset();
    resetFields();
  },
  unskip: () => outbox.add({ type: "unskip" }, []),
  async others() {
    const response =
      session.correction && (await postJson(settings.sameCorrection, { ...session.correction, lease: true }));
    if (!response?.count) throw new Error(formatPhrase("no-others"));
    table.open(response.html);
  },
};

export const tableCommands = {
  keep: () => !table.policy && decideRows("text", "keep"),
  take: (number) => number === 1 && (table.policy ? applyPolicy() : decideRows("proposal", "breaks")),
  up: () => table.moveFocus(-1),
  down: () => table.moveFocus(1),
  toggle: () => table.toggle(),
  close: closeTable,
};

// These commands move the focus immediately, bypassing the queue. Otherwise the next keystrokes would run as commands.
export const fieldCommands = {
  type(hasPendingCommands) {
    $("typed").value = hasPendingCommands ? "" : (batch.current?.markedText ?? "");
    $("typed").focus();
    $("typed").select();
  },
  comment: () => openTextField("comment", "sendComment"),
  ask: () => openTextField("ask", "sendAsk"),
};

function openTextField(label, command) {
  Object.assign($("writing"), { hidden: false, name: command });
  $("written").labels[0].textContent = $("written").labels[0].dataset[label];
  $("written").focus();
}

export function resetFields() {
  $("typed").value = $("written").value = "";
  $("writing").hidden = true;
  document.activeElement.blur();
  batch.current?.focus();
}
