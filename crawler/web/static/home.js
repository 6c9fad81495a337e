// The list of crawls.

import { call, repeat, screen } from "./api.js";
import { badge, empty, h, number, percent, put } from "./dom.js";
import { searchBox } from "./search.js";

export async function homeScreen(signal) {
  const crawls = await call("/api/crawls", { signal });
  const start = (text) => h("a.button.primary", { href: "#/new" }, text);
  if (!crawls.length) {
    const what = "Describe a topic or show one sample page, and Topichound finds the pages that match.";
    const demo = ["To look around first, run ", h("code", "topichound demo"), " and reload this page."];
    return [h("h1", "Crawls"), empty("No crawls yet", what, start("Start your first crawl"), demo)];
  }
  const summaries = new Map(crawls.map((crawl) => [crawl.name, put(h("div"), summary(crawl))]));
  repeat(signal, 3, async () => {
    for (const crawl of await call("/api/crawls", { signal })) {
      if (summaries.has(crawl.name)) put(summaries.get(crawl.name), summary(crawl));
    }
  });
  const names = [...summaries.keys()];
  return [
    h("div.heading", h("h1", "Crawls"), start("Start a crawl")),
    searchBox(names.join(","), {}, "Search all crawls"),
    h("ul.tiles", names.map((name) => h("li.card.tile", h("h2", h("a", { href: screen(name) }, name)), summaries.get(name)))),
  ];
}

const summary = (crawl) => [
  badge(crawl.status),
  h("p.figure", number(crawl.kept), h("span", " kept")),
  h("p.quiet", `${number(crawl.fetched)} fetched · ${percent(crawl.harvest_rate)} relevant`),
];
