// Search with facets.

import { call, crawlUrl, screen } from "./api.js";
import { counted, empty, field, h, language, number, problem, quiet, words } from "./dom.js";
import { exportButton } from "./export.js";
import { result } from "./result.js";

const PER_PAGE = 20;
const FACETS = { topic: "Topic", label: "Label", site: "Site", lang: "Language", page_type: "Kind of page", type: "File type" };
const VALUES_SHOWN = 8;

export function searchBox(name, filters, label = "Search this crawl") {
  const box = h("input", { id: "q", type: "search", value: filters.q, placeholder: label, "aria-label": label });
  const onsubmit = (event) => {
    event.preventDefault();
    const target = screen(name, "search", { ...filters, q: box.value.trim() });
    if (location.hash === target) dispatchEvent(new Event("hashchange"));
    else location.hash = target;
  };
  return h("form.search", { role: "search", onsubmit }, box, h("button.primary", "Search"));
}

export async function searchView(crawl, { offset: skipped, ...filters }, signal) {
  const offset = Number(skipped) || 0;
  const link = (changes) => screen(crawl.name, "search", { ...filters, ...changes });
  const box = searchBox(crawl.name, filters, crawl.kind ? undefined : "Search all crawls");
  let found;
  try {
    found = await call(crawlUrl(crawl.name, "pages", { ...filters, offset, limit: PER_PAGE, with_text: false }), { signal });
  } catch (error) {
    if (error.status !== 400) throw error;
    return [box, problem(error.message), h("a", { href: screen(crawl.name, "search") }, "Start over")];
  }
  const chosen = Object.entries(filters).filter(([name]) => name !== "q");
  const removal = ([name, value]) => {
    const text = name === "duplicates" ? "With duplicates" : `${FACETS[name] ?? words(name)}: ${shown(name, value)}`;
    return h("a.button.small", { href: link({ [name]: null }), "aria-label": `Remove filter ${text}` }, `${text} ×`);
  };
  const turn = (to, text) => h("a.button", { href: link({ offset: to || null }) }, text);
  const list = [
    h("ol.results.card", found.pages.map((page) => result(crawl, page))),
    h(
      "nav.about",
      { "aria-label": "Pages of results" },
      offset > 0 && turn(Math.max(offset - PER_PAGE, 0), "Previous"),
      quiet(`${number(offset + 1)}–${number(offset + found.pages.length)} of ${number(found.total)}`),
      offset + PER_PAGE < found.total && turn(offset + PER_PAGE, "Next"),
    ),
  ];
  const widen = h("a.button", { href: link({ min_score: 0 }) }, "Show pages of any score");
  const nothing = empty("Nothing found", found.hint, found.hint?.includes("min-score") && widen);
  return [
    box,
    h(
      "div.faceted",
      h("details.facets", { open: innerWidth > 760 }, h("summary", "Filters"), facets(found.counts, link), moreFilters(filters, link)),
      h(
        "div.stack",
        h(
          "div.actions",
          h("h2", { role: "status" }, counted(found.total, "page")),
          chosen.map(removal),
          !crawl.kind && exportButton(crawl.name, filters),
        ),
        found.pages.length ? list : nothing,
      ),
    ),
  ];
}

const shown = (facet, value) => (facet === "lang" ? language(value) : facet === "type" ? value.toUpperCase() : value);

const facets = (counts, link) =>
  Object.entries(FACETS).map(([name, title]) => {
    const values = Object.entries(counts[name]).sort((a, b) => b[1] - a[1]).slice(0, VALUES_SHOWN);
    const item = ([value, count]) =>
      h("li", h("a", { id: `facet-${name}-${value}`, href: link({ [name]: value }) }, h("span", shown(name, value)), h("small", number(count))));
    return values.length > 0 && h("section", h("h3", title), h("ul", values.map(item)));
  });

function moreFilters(filters, link) {
  const input = (name, more) => h("input", { name, value: filters[name], ...more });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = link({ duplicates: null, ...Object.fromEntries(new FormData(event.target)) });
  };
  return h(
    "form",
    { onsubmit },
    field("Published since", input("published_since", { type: "date" })),
    field("Fetched since", input("fetched_since", { type: "date" })),
    field("Lowest score", input("min_score", { type: "number", min: 0, max: 1, step: "any", placeholder: "0 to 1" })),
    h("label.check", input("duplicates", { type: "checkbox", value: "true", checked: Boolean(filters.duplicates) }), "Include duplicates"),
    h("button.small", { id: "apply" }, "Apply"),
  );
}
