// Picks the page from the address, and wires the header.

/** @type {Record<string, typeof feedPage>} */
const PAGES = { "#/profile": profilePage, "#/household": householdPage };

const main = /** @type {HTMLElement} */ (document.getElementById("page"));
const search = /** @type {HTMLFormElement} */ (document.getElementById("search"));
const searchBox = /** @type {HTMLInputElement} */ (search.querySelector("input"));
let visit = new AbortController();

function tokenForm() {
  const token = Object.assign(el("input", ""), { type: "password", ariaLabel: "Token", required: true });
  const form = el("form", "row", token, el("button", "", "Open"));
  form.onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", token.value.replace(/[^ -~]/g, "").trim());
    showPage();
  };
  const words = sessionStorage.getItem("token") ? "That token was refused." : "Ask whoever runs this Kith for it.";
  return el("section", "card notice", el("h1", "big", "This needs a token"), el("p", "soft", words), form);
}

/** @param {unknown} error @param {string} id */
function failure(error, id) {
  const status = error instanceof Refusal ? error.status : 0;
  if (status === 401) return tokenForm();
  const back = Object.assign(el("a", "", "Back to the changes"), { href: "#/" });
  if (status === 404) {
    const words = el("p", "soft", "Kith has nothing to show for ", el("b", "", verbatim(id)), ". Ids are exact, letter case included.");
    return el("section", "card notice", el("h1", "big", "Not found"), words, back);
  }
  const words = el("p", "soft", error instanceof Refusal ? `The service says: ${error.message}.` : "The service does not answer.");
  return el("section", "card notice", el("h1", "big", "Not available"), words, el("div", "row", button("Try again", "", showPage), back));
}

async function showPage() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [path, rest] = location.hash.split("?");
  const query = new URLSearchParams(rest);
  const page = await (PAGES[path] ?? feedPage)(query, signal).catch((error) => [failure(error, query.get("id") ?? "")]);
  if (signal.aborted) return;
  main.replaceChildren(...page);
  scrollTo(0, 0);
  if (document.activeElement !== searchBox) (main.querySelector("input") ?? main).focus({ preventScroll: true });
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("themechange"));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => setTheme(localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light"));
prefersDark.onchange = followSystem;
document.getElementById("theme")?.addEventListener("click", () => {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  followSystem();
});

search.addEventListener("submit", (event) => {
  event.preventDefault();
  if (searchBox.value) location.hash = addressOf("profile", searchBox.value);
  search.reset();
  searchBox.blur();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  searchBox.focus();
});
addEventListener("hashchange", showPage);

followSystem();
showPage();
watchStatus(/** @type {HTMLElement} */ (document.getElementById("phase")));
