// Draws the view that the address names, anew after each change.

const main = document.querySelector("main");
const [home, search, shaderList] = ["home", "search", "shader"].map((id) => document.getElementById(id));
const VIEWS = { permutation: "Permutation", list: "All permutations", costs: "Axis costs" };

function drawShader(shader) {
  const view = Object.hasOwn(VIEWS, state.get("view")) ? state.get("view") : "permutation";
  const { modules, bytes, stored_bytes } = shader.footprint;
  const facts = [shader.bundle, count(sizeOf(shader), "permutation"), count(modules, "distinct module"), `${count(bytes, "byte")} of SPIR-V`, `${number(stored_bytes)} stored`];
  const heading = [make("h1", {}, breakable(shader.name)), make("p.faint", { id: "facts" }, facts.join(" · "))];
  if (!sizeOf(shader)) return heading;
  const tab = ([name, title]) => {
    const href = address({ view: name === "permutation" ? null : name, page: null });
    return make("a", { href, "aria-current": name === view && "page", "data-key": `tab ${name}` }, title);
  };
  const costliest = sizeOf(shader) > 1 && addressOf(shader, choicesOf((shader.costliest ??= costliestOf(shader))));
  return [
    heading,
    make("nav.tabs", {}, Object.entries(VIEWS).map(tab), costliest && make("a.aside", { href: costliest, "data-key": "costliest" }, "Go to the costliest")),
    view === "list" ? drawList(shader) : view === "costs" ? drawCosts(shader) : drawPermutation(readPermutation(shader, ".")),
  ];
}

function drawPage() {
  const shader = shaders.get(state.get("shader"));
  const assumed = "Pipelines have one sample, RGBA16F targets, no blending, a depth test and no robust buffer access.";
  const colours = "Waves are amber below the most in this report, and red below half of that.";
  return make("div", {},
    data.incomplete.length > 0 && warning(`Some permutations are old or missing in ${data.incomplete.join(", ")}.`),
    shader ? drawShader(shader) : drawOverview(),
    data.gpu && make("footer.faint", {}, `GPU: ${data.gpu}. ${assumed} ${colours}`),
  );
}

// What had the focus keeps it, and code stays scrolled to where it was.
function show(page) {
  const keyed = () => new Map([...main.querySelectorAll("[data-key]")].map((each) => [each.dataset.key, each]));
  const { dataset, selectionStart, selectionEnd } = document.activeElement;
  const scrolled = [...keyed()].map(([key, each]) => [key, each.scrollLeft, each.scrollTop]);
  const sideways = [...main.querySelectorAll(".scrolls")].map((each) => each.scrollLeft);
  main.replaceChildren(page);
  const now = keyed();
  for (const [key, left, top] of scrolled) if (left || top) now.get(key)?.scrollTo(left, top);
  main.querySelectorAll(".scrolls").forEach((each, at) => sideways[at] && (each.scrollLeft = sideways[at]));
  now.get(dataset.key)?.focus({ preventScroll: true });
  if (isShown(selectionStart)) now.get(dataset.key)?.setSelectionRange(selectionStart, selectionEnd);
}

let shownPlace = null;

async function draw() {
  const hash = location.hash;
  state = new URLSearchParams(hash.slice(1));
  let page = drawPage();
  while (missingChunks.size) {
    await loadMissingCode();
    if (location.hash !== hash) return;
    page = drawPage();
  }
  show(page);
  const place = `${state.get("shader")} ${state.get("view")} ${state.get("page")}`;
  if (place !== shownPlace) scrollTo(0, history.state?.scrollY ?? 0);
  if (shownPlace && document.activeElement === document.body) main.focus({ preventScroll: true });
  shownPlace = place;
  home.href = overviewAddress();
  search.value = state.get("q") ?? "";
  shaderList.selectedIndex = names.indexOf(state.get("shader")) + 1;
  document.title = joined([state.get("shader"), data.title, "Shader report"], " · ");
  document.body.dataset.ready = hash;
}

const names = [...shaders.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
for (const name of ["All shaders", ...names]) shaderList.append(make("option", {}, name));
shaderList.onchange = () => {
  const shader = shaders.get(names[shaderList.selectedIndex - 1]);
  location.hash = shader ? addressOf(shader, [], { view: state.get("view") }) : overviewAddress();
};
search.oninput = () => {
  if (state.has("shader")) history.pushState(null, "", overviewAddress());
  state = new URLSearchParams(location.hash.slice(1));
  amend({ q: search.value || null, page: null });
};
search.onkeydown = ({ key }) => key !== "Enter" || main.querySelector("#shaders tbody a")?.click();
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    search.focus();
  }
});
history.scrollRestoration = "manual"; // the browser would do it before the view is drawn
for (const type of ["click", "change"]) addEventListener(type, () => history.replaceState({ scrollY }, ""), true);
addEventListener("hashchange", draw);
await draw();
