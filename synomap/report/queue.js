// The list, the filters and the keys. Only the rows in view exist in the document.

const ROW_HEIGHT = 54;
const SPARE_ROWS = 6;
const isQueued = (pair) => pair < index.queued;
const FILTERS = {
  Queue: isQueued,
  Undecided: (pair) => isQueued(pair) && !decisionOf(pair),
  Proposed: (pair) => pairs.outcome[pair] === "kept",
  "Near misses": (pair) => isQueued(pair) && !["kept", "conflict"].includes(pairs.outcome[pair]),
  Conflicts: (pair) => pairs.outcome[pair] === "conflict",
  "Partner taken": (pair) => isQueued(pair) && acceptedRivals(pair).length > 0,
  "Decided here": (pair) => editOf(pair).decision,
  "Decided earlier": (pair) => index.earlier[pair],
  Accepted: (pair) => decisionOf(pair) === "accept",
  Rejected: (pair) => decisionOf(pair) === "reject",
  Commented: commentOf,
  Everything: () => true,
};

const list = byId("list");
let shown = [];
let cursor = 0;
/** The pair in the detail view: that at the cursor, unless the curator is looking at a runner-up. */
let current;
let commenting = false;
let latestFilter = 0;
let latestDetail = 0;
let redrawing;

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = once(() =>
  mapRecords("entities", index.names.length, ({ iri, labels }) => plain(`${iri} ${labels.map(([text]) => text).join(" ")}`))
    .then((texts) => texts.map((text, entity) => `${text} ${plain(index.curies[entity])}`)),
);
const say = (text) => (byId("said").textContent = text);

async function applyFilters() {
  const turn = ++latestFilter;
  const words = plain(byId("search").value).split(/\s+/).filter(Boolean);
  list.ariaBusy = true;
  const texts = words.length > 0 && (await searchable());
  if (turn !== latestFilter) return;
  list.ariaBusy = false;
  const passes = FILTERS[byId("filter").value];
  const has = (pair, word) =>
    texts[pairs.source[pair]].includes(word) || texts[pairs.target[pair]].includes(word) || (commentOf(pair) && plain(commentOf(pair)).includes(word));
  shown = [...pairs.source.keys()].filter((pair) => passes(pair) && words.every((word) => has(pair, word)));
  byId("items").style.height = `${shown.length * ROW_HEIGHT}px`;
  const order = shown.every(isQueued) && shown.length > 1 ? ", the most doubtful first" : "";
  byId("shown").textContent = `${count(shown.length)} ${shown.length === 1 ? "pair" : "pairs"}${order}`;
  moveTo(Math.max(0, shown.findIndex((pair) => !decisionOf(pair))));
}

function listRow(place) {
  const pair = shown[place];
  return element("div", {
      id: `row-${place}`, role: "option", ariaSelected: place === cursor, ariaPosInSet: place + 1, ariaSetSize: shown.length,
      style: `top: ${place * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px`, onclick: () => moveTo(place),
    },
    element("span", {}, entityName(pairs.source[pair])),
    tagOf(pair),
    element("span", { className: "soft" }, entityName(pairs.target[pair])),
    element("span", { className: "soft" }, commentOf(pair) && "✎ ", !index.earlier[pair] && confidence(pair)),
  );
}

function drawList() {
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const end = Math.min(shown.length, Math.ceil((list.scrollTop + list.clientHeight) / ROW_HEIGHT) + SPARE_ROWS);
  byId("items").replaceChildren(...Array.from({ length: Math.max(0, end - first) }, (_, i) => listRow(first + i)));
  list.setAttribute("aria-activedescendant", `row-${cursor}`);
}

function drawProgress() {
  const own = ownEdits();
  const unexported = own.filter(isUnexported).length;
  byId("progress").replaceChildren(
    `${count(own.filter(({ decision }) => decision).length)} decided`,
    unexported ? element("b", {}, ` · ${count(unexported)} not exported`) : "",
  );
  byId("undo").disabled = steps.length === 0;
}

async function draw() {
  const turn = ++latestDetail;
  const none = current === undefined;
  drawList();
  drawProgress();
  for (const button of document.querySelectorAll("[data-decision]")) {
    Object.assign(button, { disabled: none, ariaPressed: !none && decisionOf(current) === button.dataset.decision });
  }
  Object.assign(byId("comment"), { disabled: none, value: none ? "" : commentOf(current) });
  const empty = index.queued ? "No pair passes this search and filter." : "There is nothing to review.";
  const parts = none ? [element("p", { className: "soft" }, empty)] : await pairDetail(current);
  if (turn !== latestDetail) return;
  const hadFocus = byId("detail").contains(document.activeElement);
  byId("detail").replaceChildren(...parts);
  byId("detail").scrollTop = 0;
  if (hadFocus) list.focus();
}

function moveTo(place) {
  cursor = Math.max(0, Math.min(place, shown.length - 1));
  current = shown[cursor];
  commenting = false;
  const top = cursor * ROW_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + 2 * ROW_HEIGHT - list.clientHeight));
  draw();
}

function look(pair) {
  current = pair;
  commenting = false;
  say("This is a runner-up. Esc goes back to the pair in the list.");
  draw();
}

/** On to the next undecided pair, or back to the list's pair from a runner-up. */
function advance() {
  const next = shown.findIndex((pair, place) => place > cursor && !decisionOf(pair));
  moveTo(current === shown[cursor] && next >= 0 ? next : cursor);
}

function decide(decision) {
  if (current === undefined || list.ariaBusy === "true") return;
  edit([[current, { decision }]]);
  say(`${pairName(current)}: ${DECISIONS[decision] ?? "decision taken back"}.`);
  if (decision) advance();
  else draw();
}

const numberedRunnerUp = (number) => (current === undefined ? undefined : runnersUp(current).reverse().flat()[number - 1]);

function pick(number) {
  const other = numberedRunnerUp(number);
  if (other === undefined) return;
  edit([[current, { decision: "reject" }], [other, { decision: "accept" }]]);
  say(`${pairName(other)}: accepted. ${pairName(current)}: rejected.`);
  advance();
}

function undo() {
  if (steps.length === 0) return;
  const pair = undoStep();
  if (shown.includes(pair)) moveTo(shown.indexOf(pair));
  else look(pair);
  say(`${pairName(pair)}: undone.`);
}

async function save() {
  say("Exporting…");
  say(`Exported ${await exportSssom()}. Give it to the next run as --input-alignment.`);
  drawProgress();
}

function openDetails() {
  byId("run-details").replaceChildren(runDetails());
  byId("run").showModal();
}

const KEYS = {
  a: () => decide("accept"),
  r: () => decide("reject"),
  b: () => decide("broader"),
  n: () => decide("narrower"),
  x: () => current !== undefined && editOf(current).decision && decide(undefined),
  m: toggleFolding,
  u: undo,
  e: save,
  s: openDetails,
  c: () => byId("comment").focus(),
  f: () => byId("filter").focus(),
  j: () => moveTo(cursor + 1),
  k: () => moveTo(cursor - 1),
  "/": () => (byId("search").focus(), byId("search").select()),
  "?": () => byId("help").showModal(),
  escape: () => (say(""), moveTo(cursor)),
};
const pageRows = () => Math.floor(list.clientHeight / ROW_HEIGHT);
/** Within the detail view these scroll it instead. */
const LIST_KEYS = {
  arrowdown: KEYS.j,
  arrowup: KEYS.k,
  pagedown: () => moveTo(cursor + pageRows()),
  pageup: () => moveTo(cursor - pageRows()),
  home: () => moveTo(0),
  end: () => moveTo(shown.length - 1),
};

function actionFor(event) {
  const key = event.key.toLowerCase();
  if (document.querySelector("dialog[open]") || event.isComposing) return undefined;
  if (event.target.matches("input, textarea, select")) {
    return (key === "escape" || (key === "enter" && !event.shiftKey)) && (() => list.focus());
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return key === "z" && !event.shiftKey && !event.altKey && undo;
  // By what is typed first: some keyboards need Shift for a digit.
  if (/^[1-6]$/.test(key)) return () => event.repeat || pick(Number(key));
  const runnerUp = event.shiftKey && /^Digit[1-6]$/.test(event.code) ? numberedRunnerUp(Number(event.code.at(-1))) : undefined;
  if (runnerUp !== undefined) return () => look(runnerUp);
  // A key that is held down must not decide pairs that nobody saw.
  if (event.repeat && "arbne".includes(key)) return undefined;
  return KEYS[key] ?? (!byId("detail").contains(event.target) && LIST_KEYS[key]);
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("storage", ({ key, newValue }) => {
  if (!key?.startsWith(STORE) || !newValue) return;
  edits.set(key.slice(STORE.length), JSON.parse(newValue));
  clearTimeout(redrawing);
  redrawing = setTimeout(draw);
});
new ResizeObserver(drawList).observe(list);
list.onscroll = drawList;
byId("search").oninput = byId("filter").onchange = applyFilters;
byId("undo").onclick = undo;
byId("export").onclick = save;
byId("open-summary").onclick = openDetails;
byId("open-help").onclick = KEYS["?"];
for (const button of document.querySelectorAll("[data-decision]")) button.onclick = () => decide(button.dataset.decision);
byId("comment").onblur = () => (commenting = false);
byId("comment").oninput = ({ target: { value } }) => {
  edit([[current, { comment: value === (index.comments[current] ?? "") ? undefined : value }]], commenting);
  commenting = true;
  drawList();
  drawProgress();
};

byId("filter").append(...Object.keys(FILTERS).map((name) => element("option", {}, name)));
loadEdits();
showSummary();
applyFilters();
list.focus();
