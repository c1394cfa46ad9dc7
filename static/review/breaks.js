// Parses and formats marked texts, in the same syntax as the server. A word's breaks are a Map from each gap to {marks,
// start, end}. A break that changes the letters from `start` to `end` also has `replacement`: the text before and after
// the break.

const TOKEN_PATTERN = /\{([^/]*)\/([^-<>=~.]*)([-<>=~.]+)([^}]*)\}|([-<>=~.]+)|./gsu;
const KINDS = ["-", "=", "<", ">"];
const RANKS = [
  ["-", "~~"],
  ["=", "==", "==="],
  ["<", "<<", "<="],
  [">", ">>", "=>"],
];

const escapeHyphens = (letters) => letters.replaceAll("-", "--");
const countCodePoints = (letters) => [...letters].length;

export const createBreak = (gap, marks = "-") => ({ marks, start: gap, end: gap });
export const isDiscouraged = (breakInfo) => breakInfo.marks.endsWith(".");
export const isInText = (breakInfo) => Boolean(breakInfo) && !breakInfo.replacement && !isDiscouraged(breakInfo);
export const formatSigns = (breakInfo) => breakInfo?.replacement?.join(breakInfo.marks) ?? breakInfo?.marks ?? "";

export function parseBreaks(markedText) {
  const breaks = new Map();
  let offset = 0;
  for (const [, original, before, innerMarks, after, marks] of markedText
    .replaceAll("--", "\0")
    .matchAll(TOKEN_PATTERN)) {
    if (marks) breaks.set(offset, createBreak(offset, marks));
    else if (!innerMarks) offset += 1;
    else {
      const start = offset,
        replacement = [before, after].map((side) => side.replaceAll("\0", "-"));
      offset += countCodePoints(original);
      breaks.set(Math.max(start, offset - countCodePoints(after)), {
        marks: innerMarks,
        start,
        end: offset,
        replacement,
      });
    }
  }
  return breaks;
}

export function formatBreaks(spelling, breaks) {
  const sliceEscaped = (start, end) => escapeHyphens([...spelling].slice(start, end).join(""));
  let markedText = "",
    offset = 0;
  for (const [, { marks, start, end, replacement }] of [...breaks].sort(([a], [b]) => a - b)) {
    markedText +=
      sliceEscaped(offset, start) +
      (replacement ? `{${sliceEscaped(start, end)}/${replacement.map(escapeHyphens).join(marks)}}` : marks);
    offset = end;
  }
  return markedText + sliceEscaped(offset);
}

/** Sets an ordinary break at `gap` in `breaks`. It replaces any break that covers `gap`, and inherits its kind. */
export function setBreak(breaks, gap) {
  let marks = "-";
  for (const [otherGap, breakInfo] of breaks) {
    if (otherGap !== gap && !(breakInfo.start < gap && gap < breakInfo.end)) continue;
    marks = breakInfo.marks.replaceAll(".", "");
    breaks.delete(otherGap);
  }
  breaks.set(gap, createBreak(gap, marks));
}

// The functions below compute a break's next marks. `<=` is a prefix and `=>` a suffix, so `<` and `>` are tested
// first.

function getKindIndex(marks) {
  return KINDS.indexOf(["<", ">", "="].find((sign) => marks.includes(sign)) ?? "-");
}

const extractDots = (marks) => marks.replace(/[^.]/g, "");

export function cycleKind(marks) {
  return KINDS[(getKindIndex(marks) + 1) % KINDS.length] + extractDots(marks);
}

export function cycleRank(marks) {
  const ranks = RANKS[getKindIndex(marks)];
  return ranks[(ranks.indexOf(marks.replaceAll(".", "")) + 1) % ranks.length] + extractDots(marks);
}

export function toggleDiscouraged(marks) {
  return marks.endsWith(".") ? marks.replaceAll(".", "") : `${marks}.`;
}

/** Returns the names of the phrases that describe `breakInfo` to a screen reader. */
export function describeBreak(breakInfo) {
  const kind = ["", "joint", "prefix", "suffix"][getKindIndex(breakInfo.marks)];
  const isRanked = breakInfo.marks.replaceAll(".", "").length > 1;
  return [
    kind,
    isRanked && "ranked",
    isDiscouraged(breakInfo) && "discouraged",
    breakInfo.replacement && "change",
  ].filter(Boolean);
}
