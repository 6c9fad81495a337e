// A navigation pattern as a diagram: its steps from top to bottom, and a numbered arrow for each way between two.

import { call, crawlUrl } from "./api.js";
import { card, counted, facts, h, quiet, svg } from "./dom.js";

const [WIDTH, HEIGHT, GAP, BEND] = [170, 52, 58, 30];

const titleOf = (step) => ({ entry: "Entry points", target: "Pages like the sample" })[step] ?? step;

export async function patternView(crawl, _, signal) {
  const pattern = await call(crawlUrl(crawl.name, "pattern"), { signal });
  const steps = inOrder(pattern.steps);
  const ways = steps.flatMap((from) =>
    [...Map.groupBy(pattern.steps[from]?.rules ?? [], (rule) => rule.to)].map(([to, rules]) => ({ from, to, rules })),
  );
  const rule = ({ url, place, anchor, links }) => {
    const code = (text) => text && h("code", text);
    return facts({ address: code(url), place: code(place), link_text: code(anchor), links_seen: links });
  };
  const download = h("a", { href: crawlUrl(crawl.name, "pattern"), download: `${crawl.name}-pattern.json` }, "Download the pattern");
  return h(
    "div.split.even",
    card(`How ${pattern.host} leads to the pages`, quiet("The crawl follows only these kinds of link."), diagram(pattern, steps, ways), download),
    h(
      "div.stack",
      card("Links to follow", h("ol.ways", ways.map(({ from, to, rules }) => h("li", h("h3", `${titleOf(from)} → ${titleOf(to)}`), rules.map(rule))))),
      pattern.fields?.length > 0 &&
        card("Fields on each page", facts(Object.fromEntries(pattern.fields.map(({ name, example }) => [name, example || "–"])), String)),
    ),
  );
}

/** Nearest to the entry points first, and the targets last. */
function inOrder(steps) {
  const found = new Set(["entry"]);
  for (const step of found) for (const { to } of steps[step]?.rules ?? []) found.add(to);
  return [...new Set([...found, ...Object.keys(steps)])].filter((step) => step !== "target").concat("target");
}

function diagram(pattern, steps, ways) {
  const top = (step) => 4 + steps.indexOf(step) * (HEIGHT + GAP);
  const spans = ways.map(({ from, to }) => steps.indexOf(to) - steps.indexOf(from));
  const reach = (span) => BEND + 16 * Math.abs(span);
  const margin = Math.max(0, ...spans.map(reach)) + 14;
  const arrow = ({ from, to }, place) => {
    const span = spans[place];
    let path, middle;
    if (span === 1) {
      middle = [WIDTH / 2, top(to) - GAP / 2 - 4];
      path = `M${WIDTH / 2},${top(from) + HEIGHT} V${top(to)}`;
    } else {
      // Ways forward bend to the right; ways back, and to the same step, to the left.
      const [side, out] = span > 1 ? [WIDTH, WIDTH + reach(span)] : [0, -reach(span)];
      const [start, end] = [top(from) + HEIGHT * 0.8, top(to) + HEIGHT * 0.2];
      const control = side + ((out - side) * 4) / 3;
      middle = [out, (start + end) / 2];
      path = `M${side},${start} C${control},${start} ${control},${end} ${side},${end}`;
    }
    const [cx, cy] = middle;
    return [svg("path", { class: "way", d: path, "marker-end": "url(#tip)" }), svg("circle", { cx, cy, r: 10 }), svg("text", { x: cx, y: cy + 4 }, place + 1)];
  };
  const box = (step) => {
    const [title, pages] = [titleOf(step), pattern.steps[step]?.pages];
    return svg(
      "g",
      { class: step === "target" && "target", transform: `translate(0,${top(step)})` },
      svg("title", {}, title),
      svg("rect", { width: WIDTH, height: HEIGHT, rx: 10 }),
      svg("text", { class: "name", x: WIDTH / 2, y: pages ? 22 : 31 }, title.length > 22 ? `${title.slice(0, 21)}…` : title),
      pages > 0 && svg("text", { x: WIDTH / 2, y: 40 }, `${counted(pages, "page")} mapped`),
    );
  };
  const tip = { id: "tip", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" };
  const [width, height] = [WIDTH + 2 * margin, top("target") + HEIGHT + 4];
  return svg(
    "svg",
    { class: "diagram", width: 1.15 * width, viewBox: `${-margin} 0 ${width} ${height}`, role: "img", "aria-label": `Steps: ${steps.map(titleOf).join(", ")}` },
    svg("marker", tip, svg("path", { d: "M0,0 L8,4 L0,8 z" })),
    ways.map(arrow),
    steps.map(box),
  );
}
