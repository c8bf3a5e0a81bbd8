// What is shown, and keeping it current. The part of the address after `#` names the page, so the console works
// under any path of a proxy.

import { forgetName } from "./actions.js";
import { follow, forgetToken, get } from "./api.js";
import { $, capital, h, show } from "./dom.js";
import { showIncident } from "./incident.js";
import { listenForKeys } from "./keys.js";
import { filterQuery, showList } from "./list.js";
import { showSilences } from "./silences.js";
import { complaint, showSources } from "./sources.js";
import { tick } from "./time.js";

/** A request may reach another replica than the stream does, and that one may be a moment behind. */
const LOOK_AGAIN_AFTER = 3000;
const LOOK_ANYWAY_EVERY = 30000;
const MOST_BANNERS = 2;

const state = { page: "incidents", id: null, listing: null, detail: null, silences: null, clusters: null, stream: null, failure: null };

function banners() {
  const trouble = state.stream?.error ?? state.failure;
  const complaints = state.page === "sources" ? [] : (state.clusters ?? []).map(complaint).filter(Boolean);
  const isDeaf = state.clusters?.length === 0 && state.page !== "sources";
  const more = complaints.length > MOST_BANNERS ? `, and ${complaints.length - MOST_BANNERS} more` : "";
  const sources = isDeaf ? "No cluster has been heard yet" : complaints.slice(0, MOST_BANNERS).join("; ") + more;
  show($("#banners"), [trouble, sources, state.listing?.shadow], () => [
    trouble && h("p.banner.critical", `Not live: ${trouble}. What you see may be out of date. Trying again…`),
    sources && h("p.banner.warning", `${sources}, so faults may go unseen. `, h("a", { href: "#/sources" }, "Sources")),
    state.listing?.shadow && h("p.banner.info", "Shadow mode is on: no alert is sent."),
  ]);
  const link = trouble ? "offline" : state.stream ? "live" : "connecting";
  $("#link").dataset.state = link;
  show($("#link"), link, () => h("span", capital(link)));
}

function draw() {
  const { page, id, listing, detail, silences, clusters } = state;
  document.body.dataset.page = page;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.dataset.page.startsWith(page) ? "page" : null;
  }
  banners();
  if (listing) showList(listing, id);
  if (silences) showSilences(silences, listing.incidents);
  if (clusters) showSources(clusters);
  showIncident(id, detail);
  $("#open-count").textContent = listing?.open || "";
  $("#silence-count").textContent = silences?.length || "";
  $("#source-count").textContent = clusters?.filter(complaint).length || "";
  const title = detail?.incident?.title;
  document.title = title ? `${title} · keelwatch` : `${listing?.open ? `(${listing.open}) ` : ""}keelwatch`;
}

async function load() {
  const { id } = state;
  const missing = (problem) => (problem.status === 404 ? { missing: true } : Promise.reject(problem));
  const [listing, { silences }, { clusters }, detail] = await Promise.all([
    get(`incidents?${filterQuery()}`),
    get("silences"),
    get("sources"),
    id && get(`incidents/${encodeURIComponent(id)}`).catch(missing),
  ]);
  Object.assign(state, { listing, silences, clusters, failure: null }, id === state.id && { detail });
}

let [isLoading, isWanted, secondLook] = [false, false, undefined];

/** One load at a time, so that answers cannot cross and a flood of events costs two. */
async function refresh() {
  isWanted = true;
  if (isLoading) return;
  for (isLoading = true; isWanted; draw()) {
    isWanted = false;
    await load().catch((problem) => (state.failure = problem.message));
  }
  isLoading = false;
  if (state.failure) lookAgain();
}

function lookAgain() {
  clearTimeout(secondLook);
  secondLook = setTimeout(() => document.hidden || refresh(), LOOK_AGAIN_AFTER);
}

function onEvent(name, data) {
  state.stream = name === "trouble" ? data : {};
  if (name === "trouble" || name === "sources") {
    state.clusters = data.clusters ?? state.clusters;
    return draw();
  }
  refresh();
  lookAgain();
}

function route() {
  const [, page, id] = location.hash.match(/^#\/(incidents|silences|sources)(?:\/([\w.~-]+))?/) ?? [];
  const previous = state.id;
  state.id = (page === "incidents" && id) || null;
  state.page = state.id ? "incident" : (page ?? "incidents");
  if (state.id !== previous) state.detail = null;
  draw();
  $("#incident").scrollTop = 0;
  // On a phone one pane replaces the other, and takes the focus with it.
  if (state.id && !$("#list").offsetParent) $("#incident").focus();
  else if (previous && !state.id) $(`#list [data-key="${previous}"]`)?.focus();
  refresh();
}

addEventListener("hashchange", route);
addEventListener("acted", refresh);
$("#filter").addEventListener("input", refresh);
$("#filter").addEventListener("submit", (event) => event.preventDefault());
$("#show-keys").addEventListener("click", () => $("#keys-dialog").showModal());
$("#forget").addEventListener("click", () => {
  forgetName();
  forgetToken();
  location.reload();
});
for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
listenForKeys();
setInterval(tick, 1000);
setInterval(lookAgain, LOOK_ANYWAY_EVERY);
route();
follow(onEvent);
