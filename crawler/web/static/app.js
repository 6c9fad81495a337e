// Shows the screen that the address names.

import { call } from "./api.js";
import { crawlScreen } from "./crawl.js";
import { action, empty, field, h, problem, put, sentence } from "./dom.js";
import { formScreen } from "./form.js";
import { homeScreen } from "./home.js";

const main = document.querySelector("main");
let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const address = new URL(location.hash.slice(1) || "/", location.origin);
  const [, section, name, view] = address.pathname.split("/");
  const focused = document.activeElement?.id;
  for (const box of document.querySelectorAll("dialog")) box.close();
  main.setAttribute("aria-busy", "true");
  let content;
  try {
    const parameters = Object.fromEntries(address.searchParams);
    if (section === "crawls" && name) content = await crawlScreen(decodeURIComponent(name), view, parameters, signal);
    else content = await (section === "new" ? formScreen : homeScreen)(signal);
  } catch (error) {
    content = error.status === 401 ? signIn() : failure(error);
  }
  if (signal.aborted) return;
  put(main, content).removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1")?.textContent ?? "Error"} · Topichound`;
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? (focused && document.getElementById(focused) || main)).focus({ preventScroll: true });
}

const failure = (error) =>
  empty("This cannot be shown", sentence(error.message), [
    h("button", { onclick: route }, "Try again"),
    h("a.button", { href: "#/" }, "All crawls"),
  ]);

function signIn() {
  const token = h("input", { name: "token", type: "password", required: true, autofocus: true });
  const outcome = h("div");
  const submit = async () => {
    await call("/api/session", { method: "POST", headers: { Authorization: `Bearer ${token.value.trim()}` } });
    await route();
  };
  return h(
    "form.card.narrow",
    { onsubmit: action(submit, () => put(outcome, problem("That token was not accepted."))) },
    h("h1", "Sign in"),
    field("Token", token, "Whoever started this server set it as TOPICHOUND_TOKEN."),
    outcome,
    h("button.primary", "Sign in"),
  );
}

document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (event.key === "/" && box && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    box.select();
    box.focus();
  }
});
route();
