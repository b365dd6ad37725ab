// The keys and the mouse, and the start of the page. A double click, a held key or stray typing takes one step at most.

/** In milliseconds: after a stray character, letters and digits do nothing until the typing has paused for this long. */
const TYPING_PAUSE = 800;
let strayAt = -Infinity;
const isTyping = () => performance.now() - strayAt < TYPING_PAUSE;

function refuse(reason) {
  strayAt = performance.now();
  say(`${reason} Pause for a moment, and the keys work again. To write a comment, press C first.`);
}

function openDetails() {
  byId("run-details").replaceChildren(runDetails());
  byId("run").showModal();
}

const backToList = () => moveTo(cursor);
const KEYS = {
  a: () => act("accept"),
  r: () => act("reject"),
  b: () => act("broader"),
  n: () => act("narrower"),
  "=": () => act("same"),
  0: () => act("none"),
  x: takeBack,
  m: toggleFolding,
  u: () => retrace("undo"),
  y: () => retrace("redo"),
  e: askAndSave,
  s: openDetails,
  c: () => byId("comment").focus(),
  f: () => byId("filter").focus(),
  j: () => moveTo(cursor + 1),
  k: () => moveTo(cursor - 1),
  "/": () => (byId("search").focus(), byId("search").select()),
  "?": () => byId("help").showModal(),
  escape: () => (say(""), backToList()),
};
const pageRows = () => Math.floor(list.clientHeight / ROW_HEIGHT);
/** Within the detail view and the filter these keep their usual meaning. */
const LIST_KEYS = {
  arrowdown: KEYS.j,
  arrowup: KEYS.k,
  pagedown: () => moveTo(cursor + pageRows()),
  pageup: () => moveTo(cursor - pageRows()),
  home: () => moveTo(0),
  end: () => moveTo(shown.length - 1),
};
const ignore = () => {};

function characterAction(event, key) {
  if (key === " " && event.target.matches("button, select, #detail") && !isTyping()) return undefined;
  if (event.repeat) return "jk".includes(key) ? KEYS[key] : ignore;
  // By what is typed first: some keyboards need Shift for a digit.
  const picking = /^[1-6]$/.test(key) && (() => pick(numberedRunnerUp(Number(key))));
  const runnerUp = event.shiftKey && /^Digit[1-6]$/.test(event.code) ? numberedRunnerUp(Number(event.code.at(-1))) : undefined;
  const action = picking || (runnerUp !== undefined ? () => look(runnerUp) : KEYS[key]);
  return action && !isTyping() ? action : () => refuse("Stray typing decides nothing.");
}

function actionFor(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  const isCommand = event.ctrlKey || event.metaKey;
  if (event.isComposing) return undefined;
  // A browser clicks the focused button once more for each repeat.
  if (event.repeat && key === "enter" && !target.matches("textarea")) return ignore;
  if (document.querySelector("dialog[open]")) return undefined;
  if (target.matches("input, textarea, select")) {
    if (key === "escape" || (key === "enter" && (isCommand || !target.matches("textarea")))) return () => list.focus();
    if (!target.matches("select") || key.length > 1) return undefined;
  }
  if (isCommand || event.altKey) {
    const action = isCommand && !event.altKey && { z: event.shiftKey ? KEYS.y : KEYS.u, y: KEYS.y }[key];
    return action && (event.repeat ? ignore : action);
  }
  if (key.length === 1) return characterAction(event, key);
  return KEYS[key] ?? (!byId("detail").contains(target) && LIST_KEYS[key]);
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("click", (event) => {
  if (event.detail === 0 || !event.target.closest("button")) return;
  // A clicked button must not keep the focus, or a later Space or Enter would press it again.
  if (!event.target.closest("dialog")) list.focus();
  if (event.detail > 1) event.stopPropagation();
}, { capture: true });

let redrawing;
addEventListener("storage", ({ key }) => {
  if (!key?.startsWith("synomap")) return;
  // What the event holds may be older than what this tab has written since.
  withStorage((storage) => readItem(key, storage.getItem(key)));
  clearTimeout(redrawing);
  redrawing = setTimeout(drawChanges);
});
addEventListener("pageshow", ({ persisted }) => persisted && (readStorage(), drawChanges()));
addEventListener("beforeunload", (event) => {
  if (unexportedPairs().size > 0 || (storageFailed && changedPairs().size > 0)) event.preventDefault();
});
new ResizeObserver(drawList).observe(list);
list.onscroll = drawList;
byId("search").oninput = applyFilters;
byId("filter").onchange = () => ((byId("search").value = ""), applyFilters());
byId("comment").onblur = () => (commenting = false);
byId("comment").oninput = ({ target }) => comment(target.value);
byId("back").onclick = backToList;
byId("open-reviews").onclick = () => openReviews(false);
byId("export-now").onclick = () => (byId("reviews").close(), save());
for (const each of document.querySelectorAll("[aria-keyshortcuts]")) each.onclick = KEYS[each.getAttribute("aria-keyshortcuts")];

byId("filter").append(...Object.keys(FILTERS).map((name) => element("option", {}, name)));
readStorage();
showSummary();
drawNotices();
applyFilters();
list.focus();
