// Letters and digits are matched by physical key (`event.code`), so shortcuts are the same on any layout. The letters
// used have the same position on QWERTY, QWERTZ and AZERTY.

const COMMANDS_BY_CODE = {
  KeyK: "keep", KeyP: "take1", KeyB: "both", KeyX: "exclude", KeyS: "skip", KeyU: "undo",
  KeyE: "type", KeyC: "comment", KeyD: "ask", KeyG: "group", KeyO: "others", KeyI: "inspect", KeyH: "help",
  KeyT: "kind", KeyR: "rank", KeyN: "discourage", KeyL: "loanword", Space: "toggle",
};
const COMMANDS_BY_KEY = {
  Enter: "save", Escape: "close", "?": "help",
  ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down", Home: "first", End: "last",
};
const REPEATABLE_COMMANDS = ["left", "right", "up", "down"];
const TEXT_FIELDS = "input:not([type=checkbox]), textarea, select";
const ACTIVATABLE_ELEMENTS = "a, summary, button:not(.cut)";

function findCommand({ key, code }) {
  // Without Num Lock, a key of the number pad is End, an arrow or the like, and no digit.
  const digit = code.startsWith("Numpad") ? key : code.replace("Digit", "");
  return COMMANDS_BY_KEY[key] ?? COMMANDS_BY_CODE[code] ?? (/^[1-9]$/.test(digit) ? `take${digit}` : undefined);
}

/**
 * Calls `onCommand(command)` for each shortcut. Auto-repeat applies only to REPEATABLE_COMMANDS, so a held key decides
 * only once. Up and down are handled only if `hasRows()` is true.
 */
export function bindShortcuts(onCommand, hasRows) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const command = findCommand(event);
    if (!command) return;
    if (event.target.matches(TEXT_FIELDS) && command !== "close") return;
    if (event.target.matches(ACTIVATABLE_ELEMENTS) && ["save", "toggle"].includes(command)) return;
    if (["up", "down"].includes(command) && !hasRows()) return;
    event.preventDefault();
    if (!event.repeat || REPEATABLE_COMMANDS.includes(command)) onCommand(command);
  });
}
