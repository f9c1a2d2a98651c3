// Draws the view that the address names, anew after each change.

const main = document.querySelector("main");
const [home, shaderList] = ["home", "shader"].map((id) => document.getElementById(id));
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

// Replaces the page. The control that had the focus keeps it, or else the page as a whole gets it.
function show(page) {
  const focused = document.activeElement;
  const { dataset, selectionStart, selectionEnd } = focused;
  const hadFocus = main.contains(focused);
  main.replaceChildren(page);
  pointAtHiddenColumns();
  if (!hadFocus) return;
  const successor = dataset.key && [...main.querySelectorAll("[data-key]")].find((each) => each.dataset.key === dataset.key);
  (successor || main).focus({ preventScroll: true });
  if (successor && isShown(selectionStart)) successor.setSelectionRange(selectionStart, selectionEnd);
}

// After Back or a reload, the view is scrolled as it was left. A new place starts at its top, or at what was searched for.
function scrollAfterDrawing(isNewPlace, before) {
  if (history.state) return restoreScroll(history.state);
  restoreScroll(isNewPlace ? { scrollY: 0, boxes: [] } : before);
  if (isNewPlace) main.querySelector("mark")?.scrollIntoView({ block: "center" });
  document.activeElement.closest(".pager")?.scrollIntoView({ block: "nearest" });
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
  const before = scrollPositions();
  const place = JSON.stringify(["shader", "view", "q"].map((key) => state.get(key)));
  show(page);
  scrollAfterDrawing(place !== shownPlace, before);
  rememberScrollSoon();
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
addEventListener("hashchange", draw);
await draw();
