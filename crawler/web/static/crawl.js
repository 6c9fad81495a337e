// What all screens of one crawl share: its heading, its controls and its tabs.

import { call, crawlUrl, repeat, screen } from "./api.js";
import { clustersView, recommendedView } from "./discover.js";
import { action, badge, counted, dialog, field, h, number, problem, put, quiet, sentence, waiting } from "./dom.js";
import { exportButton } from "./export.js";
import { liveView } from "./live.js";
import { patternView } from "./pattern.js";
import { readView } from "./read.js";
import { searchView } from "./search.js";

const TABS = { "": "Overview", search: "Search", recommended: "Recommended", clusters: "Clusters", pattern: "Pattern" };
const VIEWS = { search: searchView, page: readView, recommended: recommendedView, clusters: clustersView, pattern: patternView };

const briefUrl = (name) => crawlUrl(name, "", { brief: true });
const isGoing = ({ status }) => status === "running" || status === "recovering";

export async function crawlScreen(name, view = "", parameters, signal) {
  if (name.includes(",")) {
    return [h("h1", "Search all crawls"), await loaded(searchView({ name }, parameters, signal), null, signal)];
  }
  const crawl = await call(briefUrl(name), { signal });
  const tab = ([target, label]) => {
    const isCurrent = target === (view === "page" ? "search" : view);
    return h("a", { id: `tab-${target}`, href: screen(name, target), "aria-current": isCurrent && "page" }, label);
  };
  const tabs = Object.entries(TABS).filter(([target]) => target !== "pattern" || crawl.kind === "structure");
  const content = Object.hasOwn(VIEWS, view) ? VIEWS[view](crawl, parameters, signal) : liveView(crawl, signal);
  const body = await loaded(content, name, signal);
  return [heading(crawl, view === "search" ? parameters : {}, signal), h("nav.tabs", { "aria-label": "Views" }, tabs.map(tab)), body];
}

/** A box for the content: at once if that is quick, or else with word of the wait. */
async function loaded(content, name, signal) {
  const box = h("div", waiting("Loading…"));
  const done = new AbortController();
  const filled = content
    .catch((error) => (error.status === 404 ? h("div.empty", h("p", sentence(error.message))) : problem(error.message)))
    .then((result) => (done.abort(), put(box, result)));
  if (name) {
    const slow = AbortSignal.any([signal, done.signal]);
    repeat(slow, 1, async () => {
      const { indexing } = await call(crawlUrl(name, "activity"), { signal: slow });
      if (indexing && !slow.aborted) put(box, waiting(`Indexing for search, once only: ${counted(indexing, "page")} to go…`));
    });
  }
  await Promise.race([filled, new Promise((resolve) => setTimeout(resolve, 500))]);
  return box;
}

/** Keeps `crawl` up to date for the view below it. */
function heading(crawl, filters, signal) {
  const [status, trouble] = [h("span", { role: "status" }), h("div")];
  const steer = h("button", {
    onclick: action(async () => {
      if (crawl.status === "ended") return askForMore(crawl, show);
      show(await call(crawlUrl(crawl.name, isGoing(crawl) ? "pause" : "resume"), { method: "POST" }));
    }),
  });
  function show(now) {
    if (now.status !== crawl.status || !status.firstChild) put(status, badge(now.status));
    Object.assign(crawl, now, { seenAt: performance.now() });
    steer.textContent = isGoing(now) ? "Pause" : now.status === "ended" ? "Continue…" : "Resume";
    put(trouble);
  }
  show(crawl);
  let ticks = 0;
  const look = async () => (isGoing(crawl) || ++ticks % 5 === 0) && show(await call(briefUrl(crawl.name), { signal }));
  repeat(signal, 1, look, (error) => trouble.firstChild || put(trouble, problem(error.message)));
  const { keywords, topics, like } = crawl.goal;
  const goal = [...topics, ...keywords.slice(0, 12), ...like.map((url) => `pages like ${url}`)].join(", ");
  return [
    h(
      "div.heading",
      h("div", h("div.title", h("h1", crawl.name), status), goal && quiet(`Looking for ${goal}${keywords.length > 12 ? ", …" : ""}`)),
      h("div.actions", steer, exportButton(crawl.name, filters), h("button", { onclick: () => askToDelete(crawl) }, "Delete…")),
    ),
    trouble,
  ];
}

function askForMore(crawl, show) {
  const more = crawl.max_pages && Math.max(crawl.max_pages, 2 * crawl.requests);
  const budget = h("input", { name: "budget", type: "number", min: 0, required: true, value: more });
  const [seeds, outcome] = [h("textarea", { name: "more", rows: 2 }), h("div")];
  const refresh = h("input", { type: "checkbox" });
  const submit = async () => {
    const body = { max_pages: budget.value, seeds: seeds.value.split(/\s+/).filter(Boolean), refresh: refresh.checked };
    show(await call(crawlUrl(crawl.name), { method: "PATCH", body }));
    box.close();
  };
  const box = dialog(
    "Continue the crawl",
    h(
      "form",
      { onsubmit: action(submit, (message) => put(outcome, problem(message))) },
      field("Most pages to fetch in all", budget, `It has made ${number(crawl.requests)} requests. 0 means no limit.`),
      field("Also start from", seeds, "Optional. One address per line."),
      h("label.check", refresh, "Revisit the sites for new and changed pages"),
      outcome,
      h("button.primary", "Continue"),
    ),
  );
}

function askToDelete(crawl) {
  const remove = async () => {
    await call(crawlUrl(crawl.name), { method: "DELETE" });
    location.hash = "#/";
  };
  const warning = h("p", `This removes “${crawl.name}” and its ${counted(crawl.fetched, "page")}, and cannot be undone.`);
  dialog("Delete the crawl?", warning, h("button.danger", { onclick: action(remove) }, "Delete for good")).lastChild.focus();
}
