// The form that starts a crawl.

import { call, screen } from "./api.js";
import { action, field, h, problem, put } from "./dom.js";

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const area = (name, more) => h("textarea", { name, rows: 2, spellcheck: "false", autocapitalize: "off", ...more });
const amount = (name, more) => h("input", { name, type: "number", min: 0, ...more });

export async function formScreen(signal) {
  const { topics } = await call("/api/server", { signal });
  const shipped = h("select", { name: "topic" }, h("option", { value: "" }, "None"), topics.map((t) => h("option", t)));
  const parts = {
    topic: h(
      "fieldset",
      field("Keywords", h("input", { name: "keywords", placeholder: "contract law, court ruling, 合同" }),
        "Words or phrases, separated by commas. A minus in front counts against a page."),
      topics.length > 0 && field("Ready-made topic", shipped, "Instead of keywords of your own."),
      field("Example pages", area("examples"), "Optional. Addresses of pages that you want more of, one per line."),
    ),
    sample: h(
      "fieldset",
      { hidden: true, disabled: true },
      field("Sample page", area("like", { required: true, placeholder: "https://example.org/rulings/2024/17" }),
        "Topichound learns how the site leads to pages built like this one, and fetches them all."),
    ),
    site: h("fieldset"),
  };
  const choice = (kind, title, text) => {
    const onchange = () => {
      for (const [name, part] of Object.entries(parts)) part.hidden = part.disabled = name !== kind;
    };
    const radio = h("input", { type: "radio", name: "kind", value: kind, checked: kind === "topic", onchange });
    return h("label.choice", radio, h("span", h("strong", title), h("small", text)));
  };
  const outcome = h("div");
  return h(
    "form.card.narrow",
    { onsubmit: action(start, (message) => put(outcome, problem(message))) },
    h("h1", "New crawl"),
    field("Name", h("input", { name: "name", required: true, maxlength: 48, autofocus: true, autocomplete: "off" })),
    h(
      "fieldset",
      h("legend", "What should it find?"),
      h(
        "div.choices",
        choice("topic", "A topic", "Pages about something, on any site"),
        choice("sample", "Pages like one", "All pages of a kind on one site"),
        choice("site", "Whole sites", "Every page of the sites you name"),
      ),
    ),
    Object.values(parts),
    field("Start from", area("seeds", { required: true, placeholder: "https://example.org/" }),
      "Home pages, sitemaps or feeds, one per line."),
    field("Most pages to fetch", amount("max_pages", { value: 10000 }), "You can raise it later. 0 means no limit."),
    h(
      "details",
      h("summary", "More options"),
      h("label.check", h("input", { type: "checkbox", name: "stay_on_site" }), "Stay on the sites it starts from"),
      field("Most pages from one site", amount("max_pages_per_site")),
      field("Most links away from the start", amount("max_depth")),
      field("Seconds between requests to a site", amount("delay", { value: 1, step: "any" })),
    ),
    outcome,
    h("button.primary", "Start crawl"),
  );
}

async function start({ target }) {
  const { kind, ...typed } = Object.fromEntries([...new FormData(target)].filter(([, value]) => value.trim()));
  if (kind === "topic" && !typed.keywords && !typed.topic && !typed.examples) {
    throw new Error("Describe the topic: give some keywords or an example page.");
  }
  const body = { ...typed, name: typed.name?.trim().replace(/\s+/g, "-") };
  for (const list of ["seeds", "examples", "like"]) body[list] &&= lines(body[list]);
  location.hash = screen((await call("/api/crawls", { method: "POST", body })).name);
}
