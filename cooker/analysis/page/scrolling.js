// Keeps the scroll positions across a redraw, a reload and Back, and says which columns of a table are out of sight.

// Returns the boxes that scroll by themselves, under keys that stay the same in the next drawing.
function scrollingBoxes() {
  const tables = [...main.querySelectorAll(".scrolls")].map((box, at) => [`table ${at}`, box]);
  return new Map([...tables, ...[...main.querySelectorAll("pre")].map((box) => [box.dataset.key, box])]);
}

function scrollPositions() {
  const boxes = [...scrollingBoxes()].map(([key, box]) => [key, box.scrollLeft, box.scrollTop]);
  return { scrollY, boxes: boxes.filter(([, left, top]) => left || top) };
}

function restoreScroll(positions) {
  const boxes = scrollingBoxes();
  for (const [key, left, top] of positions.boxes) boxes.get(key)?.scrollTo(left, top);
  scrollTo(0, positions.scrollY);
}

// The positions go into the history's entry, unless that already belongs to a view that is not drawn yet.
function rememberScroll() {
  if (document.body.dataset.ready === location.hash) history.replaceState(scrollPositions(), "");
}

// Browsers limit how often a page may write to its history, so this waits for a pause.
let rememberTimer;
function rememberScrollSoon() {
  clearTimeout(rememberTimer);
  rememberTimer = setTimeout(rememberScroll, 200);
}

// Fills the line above each table that is too wide. Its two buttons count the hidden columns, and scroll to them.
function pointAtHiddenColumns() {
  const measured = [...main.querySelectorAll(".scrolls")].map((box) => {
    const { left, right } = box.getBoundingClientRect();
    const heads = [...box.querySelector("tbody tr").cells].map((cell) => cell.getBoundingClientRect());
    return [box, heads.filter((each) => each.left < left - 1).length, heads.filter((each) => each.right > right + 1).length];
  });
  for (const [box, onTheLeft, onTheRight] of measured) {
    const hint = box.previousElementSibling;
    const [back, onward] = hint.children;
    hint.hidden = !onTheLeft && !onTheRight;
    back.textContent = onTheLeft ? `← ${count(onTheLeft, "more column")}` : "";
    onward.textContent = onTheRight ? `${count(onTheRight, "more column")} →` : "";
    box.classList.toggle("continues", onTheRight > 0);
  }
}

history.scrollRestoration = "manual"; // the browser would do it before the view is drawn
for (const type of ["click", "change", "beforeunload"]) addEventListener(type, rememberScroll, true);
addEventListener("scroll", rememberScrollSoon, true);
addEventListener("scroll", ({ target }) => target.matches?.(".scrolls") && pointAtHiddenColumns(), true);
addEventListener("resize", pointAtHiddenColumns);
