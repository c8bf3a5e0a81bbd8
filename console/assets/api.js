// The API and its event stream. The token goes in a header and nowhere else: with no cookie, no other site can
// use it. `EventSource` cannot send a header, so the stream is read with `fetch`.

import { $, ask } from "./dom.js";
import { noteServerTime } from "./time.js";

const TOKEN = "keelwatch.token";
/** The server says something at least every 15 seconds, and answers a command within 30. */
const PATIENCE = 40000;

const token = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);

export function forgetToken() {
  sessionStorage.removeItem(TOKEN);
  localStorage.removeItem(TOKEN);
}

let asking;

function askForToken(wasWrong) {
  const keep = ({ token, remember }) => {
    forgetToken();
    (remember ? localStorage : sessionStorage).setItem(TOKEN, token.trim());
    $("#token-dialog [name=token]").value = "";
  };
  asking ??= ask($("#token-dialog"), keep, wasWrong ? "That token was refused." : "").finally(() => (asking = null));
  return asking;
}

async function request(path, { headers, signal, ...options }) {
  for (;;) {
    const used = token();
    const response = await fetch(`api/v1/${path}`, {
      ...options,
      headers: { ...headers, ...(used && { Authorization: `Bearer ${used}` }) },
      signal: signal ?? AbortSignal.timeout(PATIENCE),
    }).catch(() => {
      throw new Error("keelwatch does not answer");
    });
    noteServerTime(response.headers.get("Date"));
    if (response.ok) return response;
    if (response.status === 401 && (used !== token() || (await askForToken(used)))) continue;
    const { error } = await response.json().catch(() => ({}));
    throw Object.assign(new Error(error ?? `the answer was HTTP ${response.status}`), { status: response.status });
  }
}

export const get = async (path) => (await request(path, {})).json();

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

async function readStream(connection, onEvent) {
  let watchdog;
  const expectMore = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => connection.abort(), PATIENCE);
  };
  expectMore();
  try {
    const { body } = await request("events", { signal: connection.signal });
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let piece; !(piece = await reader.read()).done; ) {
      expectMore();
      const events = (rest + piece.value).split("\n\n");
      rest = events.pop();
      for (const event of events) {
        const [, name, data] = event.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
        if (name) onEvent(name, JSON.parse(data));
      }
    }
  } finally {
    clearTimeout(watchdog);
  }
}

/** Follows the stream for good. A hidden tab lets go of it: a browser allows a site only six connections. */
export async function follow(onEvent) {
  let connection;
  document.addEventListener("visibilitychange", () => document.hidden && connection?.abort());
  for (;;) {
    connection = new AbortController();
    const problem = document.hidden || (await readStream(connection, onEvent).catch((error) => error));
    if (document.hidden) {
      await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
    } else {
      onEvent("trouble", { error: problem?.status ? problem.message : "keelwatch does not answer" });
      await new Promise((later) => setTimeout(later, 1000 + Math.random() * 2000));
    }
  }
}
