// The search box, its shortcut, and double clicks.

const search = document.getElementById("search");

search.oninput = () => {
  if (state.has("shader")) history.pushState(null, "", overviewAddress());
  state = new URLSearchParams(location.hash.slice(1));
  amend({ q: search.value || null, sort: null, page: null });
};

search.onkeydown = ({ key }) => {
  const first = key === "Enter" && main.querySelector("#shaders tbody a");
  if (!first) return;
  main.focus({ preventScroll: true });
  first.click();
};

// Says whether a slash at the caret would continue some name, as it does in "post/bloom".
function slashContinuesAName() {
  const word = search.value.slice(0, search.selectionStart).toLowerCase().split(/\s/).at(-1);
  return word !== "" && data.shaders.some((shader) => namesIn(shader).some(({ lower }) => lower.includes(`${word}/`)));
}

// A slash starts a new search, even in the search box itself.
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
  if (event.target === search ? slashContinuesAName() : event.target.matches("input")) return;
  event.preventDefault();
  search.focus();
  search.select();
});

// The first click of a double click draws a new view. The second must not press whatever then lies under the pointer.
let firstClicked = null;
function ignoreStrayClick(event) {
  const control = event.target.closest("a, summary, button");
  const identity = control && (control.dataset.key ?? control.textContent);
  if (event.detail < 2) firstClicked = identity;
  else if (control && !control.matches("button") && identity !== firstClicked) {
    event.preventDefault();
    event.stopPropagation();
  }
}
addEventListener("click", ignoreStrayClick, true);
