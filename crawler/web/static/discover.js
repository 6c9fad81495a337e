// Ways into a crawl without a search: recommended pages, and clusters.

import { call, crawlUrl, screen } from "./api.js";
import { counted, empty, h, quiet, sentence } from "./dom.js";
import { pageLink, result } from "./result.js";

export async function recommendedView(crawl, _, signal) {
  const groups = await call(crawlUrl(crawl.name, "recommended"), { signal });
  if (!groups.some(({ total }) => total)) return empty("Nothing to recommend yet", "Pages appear here once the crawl has kept some.");
  const section = ({ topic, total, pages }) =>
    h(
      "section.stack",
      h("div.about", h("h2", topic ?? "Start with these"), h("a", { href: screen(crawl.name, "search", { topic }) }, `All ${counted(total, "page")}`)),
      pages.length
        ? h("ol.results.card", pages.map((page) => result(crawl, page)))
        : quiet(total ? "You have marked all the best pages." : "No page matches this topic yet."),
    );
  return h("div.stack", quiet("The best pages that nobody has marked yet, from a variety of sites."), groups.map(section));
}

export async function clustersView(crawl, _, signal) {
  let clusters;
  try {
    clusters = await call(crawlUrl(crawl.name, "clusters"), { signal });
  } catch (error) {
    if (error.status !== 400) throw error;
    return empty("No clusters yet", sentence(error.message), "Come back when the crawl has kept more pages.");
  }
  const all = clusters.reduce((sum, { size }) => sum + size, 0);
  const tile = ({ size, terms, typical }) =>
    h(
      "li.card.stack",
      h("h2", terms.slice(0, 3).join(" · ")),
      h("div.about", h("meter", { value: size, max: all, "aria-label": "Share of the pages" }), quiet(counted(size, "page"))),
      h("ul.chips", terms.map((term) => h("li", h("a", { href: screen(crawl.name, "search", { q: term }) }, term)))),
      h("ul.links", typical.map(({ source, title }) => h("li", pageLink(crawl.name, source, title)))),
    );
  return [quiet(`Subtopics among the best ${counted(all, "kept page")}, each with its typical pages.`), h("ul.tiles", clusters.map(tile))];
}
