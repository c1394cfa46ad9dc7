// HTTP requests to the server, and the page's translated phrases.

export const RENEW_MS = 90_000; // the interval at which a page renews its leases
export const IDLE_MS = 600_000; // without input for this long, it lets them expire
const REQUEST_TIMEOUT_MS = 20000;
const REASONS_BY_STATUS = { 403: "signed-out", 404: "signed-out", 409: "other-reviewer", 507: "full" };

export const settings = document.getElementById("desk").dataset;
let serverClockOffset = 0; // added to performance.now(), it gives a lower bound on the server's time

export function formatPhrase(name, values = {}) {
  const phrase = document.querySelector(`[data-phrase="${name}"]`).textContent;
  return phrase.replace(/\{(\w+)\}/g, (_, key) => values[key]);
}

/** The server rejected the request, so a retry will not help. */
export class RejectedError extends Error {}

/** The request failed, but a retry may succeed. `reason` is the name of the phrase that describes the failure. */
export class TransientError extends Error {
  constructor(reason) {
    super(formatPhrase(reason));
    this.reason = reason;
  }
}

// The cookie takes precedence because signing in again, in another tab, changes the token.
function getCsrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? document.querySelector("[name=csrfmiddlewaretoken]").value;
}

async function sendRequest(url, options) {
  let response, text;
  try {
    response = await fetch(url, { ...options, redirect: "manual", signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    text = await response.text();
  } catch {
    throw new TransientError("unreachable");
  }
  if (response.ok) return text;
  if (response.status === 400 && response.headers.get("Content-Type") === "application/json") {
    throw new RejectedError(JSON.parse(text).refusal);
  }
  throw new TransientError(response.type === "opaqueredirect" ? "signed-out" : (REASONS_BY_STATUS[response.status] ?? "failed"));
}

export function fetchText(url) {
  return sendRequest(url, {});
}

/**
 * Posts `body` to `url` and returns the parsed reply. The server accepts the request only from the reviewer for whom
 * this page was loaded.
 */
export async function postJson(url, body, { keepalive = false } = {}) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": getCsrfToken(), "X-Reviewer": settings.reviewer };
  const reply = JSON.parse(await sendRequest(url, { method: "POST", headers, body: JSON.stringify(body), keepalive }));
  serverClockOffset = Math.max(serverClockOffset, Date.parse(reply.now) - performance.now());
  return reply;
}

/** Releases the current leases on `keys`, but none acquired later. If the request fails, the leases expire. */
export function releaseLeases(keys) {
  const action = { type: "release", keys, leased_by: new Date(serverClockOffset + performance.now()) };
  if (keys.length) postJson(settings.act, action, { keepalive: true }).catch(() => {});
}
