// The reading view of one page.

import { call, crawlUrl } from "./api.js";
import { card, facts, h, language, outside, problem, put, quiet, readable, waiting } from "./dom.js";
import { feedback, pageLink } from "./result.js";

const REASONS = {
  topic_scores: "By topic",
  score_reasons: "Weight of evidence",
  keyword_mentions: "Keywords mentioned",
  terms_for: "Words for it",
  terms_against: "Words against it",
  structure: "Role",
  reached_as: "Reached as",
  likeness: "Likeness to the sample",
};

const moment = (time) => time && new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export async function readView(crawl, { url }, signal) {
  const page = await call(crawlUrl(crawl.name, "page", { url }), { signal });
  const links = (pages, tag = "ul") =>
    h(`${tag}.links`, pages.map((other) => h("li", pageLink(crawl.name, other.url, other.title), other.is_original && " (found first)")));
  const similar = h("div", waiting("Looking…"));
  call(crawlUrl(crawl.name, "similar", { url }), { signal }).then(
    (pages) => put(similar, pages.length ? links(pages) : quiet("No other kept page shares its words.")),
    (error) => put(similar, problem(error.message)),
  );
  const reasons = h("div.stacked");
  const showReasons = () => {
    const rest = Object.entries(REASONS).map(([name, label]) => [label, page.reasons[name]]);
    const verdict = h("p.figure", page.score.toFixed(2), h("span", page.kept ? " kept" : " not kept"));
    put(reasons, verdict, crawl.kind === "site" ? quiet("This crawl has no topic, so it keeps every page.") : facts(Object.fromEntries(rest)));
  };
  showReasons();
  const paragraphs = page.text.split("\n").filter((line, place) => line.trim() && (place || line !== page.title));
  const missing = page.pruned ? "This page was not kept, and its text has been pruned." : "This page has no text of its own.";
  const reprint = (other) => ({ ...other, title: null }); // their titles are all alike
  return h(
    "div.split",
    h(
      "article.card.reading",
      h("h2", { lang: page.lang }, page.title || readable(page.url)),
      h("div.about", h("p.address", outside(page.url, readable(page.url))), crawl.kind === "topic" && feedback(page, showReasons)),
      h("div.text", { lang: page.lang, dir: "auto" }, paragraphs.length ? paragraphs.map((line) => h("p", line)) : quiet(missing)),
    ),
    h(
      "aside.stack",
      card("Why this score", reasons),
      card("About this page", metadata(page)),
      page.fields && card("Fields", facts(page.fields, String)),
      page.attachments?.length > 0 &&
        card("Attachments", h("ul.links", page.attachments.map((file) => h("li", outside(file.url, file.title || readable(file.url)))))),
      card("Reprints", page.reprints.length ? links(page.reprints.map(reprint)) : quiet("None in this crawl.")),
      card("Similar pages", similar),
      page.path.length > 0 && card("How it was reached", links(page.path.map((step) => ({ url: step })), "ol")),
    ),
  );
}

const metadata = (page) =>
  facts({
    author: page.author,
    published: page.published,
    language: page.lang && language(page.lang),
    site: page.site,
    topics: page.topics,
    label: page.label,
    kind_of_page: page.page_type,
    file_type: page.type.toUpperCase(),
    fetched: moment(page.fetched_at),
    last_checked: moment(page.checked_at),
    gone_since: moment(page.vanished_at),
    version: page.version,
  });
