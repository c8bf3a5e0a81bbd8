// Acknowledging and silencing. Each tells the page to look again once the server has answered.

import { post } from "./api.js";
import { $, ask, capital, h, toast } from "./dom.js";

const NAME = "keelwatch.name";
const NOT_YET = "Stored. It takes effect once a notifier runs.";

export const forgetName = () => localStorage.removeItem(NAME);

function keepName({ by }) {
  if (!by.trim()) throw new Error("Write a name.");
  localStorage.setItem(NAME, by.trim());
}

async function send(path, body, describe) {
  try {
    const { applied, result } = await post(path, { ...body, by: localStorage.getItem(NAME) });
    toast(applied ? describe(result) : NOT_YET);
  } finally {
    dispatchEvent(new Event("acted"));
  }
}

async function sendNamed(...request) {
  if (!localStorage.getItem(NAME) && !(await ask($("#name-dialog"), keepName))) return;
  toast("Sending…");
  await send(...request).catch((problem) => toast(capital(problem.message), true));
}

export const acknowledge = ({ id, escalation }) =>
  sendNamed(`incidents/${encodeURIComponent(id)}/acknowledge`, { escalation }, (now) => `Acknowledged by ${now.acknowledged.by}.`);

export const endSilence = ({ id }) => sendNamed(`silences/${encodeURIComponent(id)}/end`, {}, () => "The silence has ended.");

/** Matchers are globs, and a cluster's name may hold anything. */
const literal = (text) => text.replace(/[*?[\]{}\\]/g, "\\$&");

function scopes({ id, cluster, cause, namespaces }) {
  const clusters = [literal(cluster)];
  const all = [
    ["This incident only", { incidents: [id] }],
    [`Every ${cause.signature} in ${cluster}`, { clusters, topics: [literal(cause.signature)] }],
  ];
  if (namespaces.length) all.push([`Everything in ${namespaces.join(", ")}`, { clusters, namespaces }]);
  return all;
}

function typedMatchers(form) {
  const filled = ["topics", "clusters", "namespaces"].filter((key) => form[key].trim());
  return Object.fromEntries(filled.map((key) => [key, form[key].trim().split(/\s+/)]));
}

/** With no incident, the matchers are typed. */
export function silence(incident) {
  const [dialog, choices] = [$("#silence-dialog"), incident ? scopes(incident) : []];
  $("form", dialog).reset();
  $("[name=by]", dialog).value = localStorage.getItem(NAME) ?? "";
  $("[name=scope]", dialog).replaceChildren(...choices.map(([words], index) => h("option", { value: `${index}` }, words)));
  $("#silence-scope").hidden = !incident;
  $("#silence-matchers").hidden = Boolean(incident);
  return ask(dialog, (form) => {
    keepName(form);
    const matchers = incident ? choices[form.scope][1] : typedMatchers(form);
    return send("silences", { matchers, seconds: Number(form.seconds), comment: form.comment }, () => "Silenced.");
  });
}

/** The clipboard is only there over HTTPS and on localhost. Elsewhere, the text is selected. */
export async function copy(element) {
  try {
    await navigator.clipboard.writeText(element.textContent);
    toast("Copied.");
  } catch {
    getSelection().selectAllChildren(element);
  }
}
