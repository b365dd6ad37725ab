// The list and its filters, and what the curator can do to the pair in view. Only the rows in view exist in the document.

const ROW_HEIGHT = 54;
const SPARE_ROWS = 6;
/** In milliseconds: a pair must have been in view this long to be decided. */
const SHORTEST_LOOK = 350;
const isQueued = (pair) => pair < index.queued;
const FILTERS = {
  Queue: isQueued,
  Undecided: (pair) => isQueued(pair) && !decisionOf(pair),
  Proposed: (pair) => pairs.outcome[pair] === "kept",
  Subsumptions: (pair) => isQueued(pair) && relationOf(pair),
  "Near misses": (pair) => isQueued(pair) && !relationOf(pair) && !["kept", "conflict"].includes(pairs.outcome[pair]),
  Conflicts: (pair) => pairs.outcome[pair] === "conflict",
  Unmapped: (pair) => isLone(pair) && pairs.outcome[pair] !== "only context",
  "Partner taken": (pair) => isQueued(pair) && acceptedRivals(pair).length > 0,
  "Decided here": (pair) => isChanged("decision", pair),
  "Decided earlier": (pair) => given("decision", pair),
  Accepted: (pair) => !isLone(pair) && decisionOf(pair) === "accept",
  Rejected: (pair) => decisionOf(pair) === "reject",
  Commented: commentOf,
  Everything: () => true,
};
const filtered = (name) => [...pairs.source.keys()].filter(FILTERS[name]);

const list = byId("list");
let shown = [];
let cursor = 0;
/** The pair for the detail view: that at the cursor, unless the curator is looking at a runner-up. */
let current;
/** The pair that the detail view really shows, and since when. */
let drawn = {};
let commenting = false;
let latestFilter = 0;
let latestDetail = 0;

async function applyFilters() {
  const turn = ++latestFilter;
  const query = byId("search").value.trim();
  list.ariaBusy = true;
  const found = query ? await search(filtered("Everything"), query) : filtered(byId("filter").value);
  if (turn !== latestFilter) return;
  list.ariaBusy = false;
  shown = found;
  byId("items").style.height = `${shown.length * ROW_HEIGHT}px`;
  const order = query ? ", exact names first" : shown.every(isQueued) ? ", the most doubtful first" : "";
  byId("shown").textContent = sizeOf(shown) + (shown.length > 1 ? order : "");
  moveTo(query ? 0 : shown.findIndex((pair) => !decisionOf(pair)));
}

function sizeOf(found) {
  const lone = found.filter(isLone).length;
  const parts = [(lone < found.length || !lone) && counted(found.length - lone, "pair"), lone && counted(lone, "unmapped entity", "unmapped entities")];
  return parts.filter(Boolean).join(" and ");
}

function listRow(place) {
  const pair = shown[place];
  const name = (entity, className) => element("span", { className: `name ${className}` },
    isolated(entityName(entity)), namesakes.has(entity) && element("span", { className: "id soft" }, localOf(index.curies[entity])),
  );
  return element("div", {
      id: `row-${place}`, role: "option", ariaSelected: place === cursor, ariaPosInSet: place + 1, ariaSetSize: shown.length,
      style: `top: ${place * ROW_HEIGHT}px; height: ${ROW_HEIGHT}px`, onclick: () => moveTo(place),
    },
    name(isLone(pair) ? loneEntity(pair) : pairs.source[pair], ""),
    tagOf(pair),
    isLone(pair) ? placeOf(pair) : name(pairs.target[pair], "soft"),
    element("span", { className: "soft" }, commentOf(pair) && "✎ ", !isLone(pair) && !given("decision", pair) && confidence(pair)),
  );
}

function drawList() {
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const end = Math.min(shown.length, Math.ceil((list.scrollTop + list.clientHeight) / ROW_HEIGHT) + SPARE_ROWS);
  byId("items").replaceChildren(...Array.from({ length: Math.max(0, end - first) }, (_, i) => listRow(first + i)));
  list.setAttribute("aria-activedescendant", `row-${cursor}`);
}

function drawProgress() {
  const decided = [...own.decision.keys()].filter((pair) => isChanged("decision", pair)).length;
  const unexported = unexportedPairs().size;
  const downloaded = exportedAt() > 0 && ` · download started ${timeOf(exportedAt())}`;
  byId("progress").replaceChildren(`${count(decided)} decided`, unexported ? element("b", {}, ` · ${count(unexported)} not exported`) : downloaded || "");
  for (const way of ["undo", "redo"]) byId(way).disabled = steps[way].length === 0;
}

function drawActions() {
  const none = current === undefined;
  for (const each of document.querySelectorAll("[data-decision]")) {
    const decision = none ? undefined : meaningOf(each.dataset.decision);
    Object.assign(each, { disabled: !decision, ariaPressed: !none && decisionOf(current) === decision });
  }
  const relation = !none && relationOf(current);
  byId("same").hidden = !relation;
  byId("no-partner").hidden = none || !isLone(current);
  byId("accept").firstChild.textContent = relation ? `Accept as ${relation} ` : "Accept ";
  byId("take-back").disabled = none || takenBack(current) === decisionOf(current);
  byId("take-back").firstChild.textContent = !none && takenBack(current) ? "Restore " : "Take back ";
  const comment = none ? "" : commentOf(current);
  byId("comment").disabled = none;
  if (byId("comment").value !== comment) byId("comment").value = comment;
}

async function draw() {
  const [turn, pair] = [++latestDetail, current];
  drawList();
  drawProgress();
  drawActions();
  const empty = index.queued || byId("search").value ? "Nothing passes this search or filter." : "There is nothing to review.";
  const parts = pair === undefined ? [element("p", { className: "soft" }, empty)] : await (isLone(pair) ? loneDetail : pairDetail)(pair);
  if (turn !== latestDetail) return;
  const hadFocus = byId("detail").contains(document.activeElement);
  byId("detail").replaceChildren(...parts);
  byId("back").hidden = pair === shown[cursor];
  if (pair !== drawn.pair) {
    drawn = { pair, since: performance.now() };
    byId("detail").scrollTop = 0;
  }
  byId("detail").ariaBusy = false;
  if (hadFocus) list.focus();
}

function drawChanges() {
  drawNotices();
  draw();
}

function look(pair) {
  current = pair;
  commenting = false;
  byId("detail").ariaBusy = true;
  draw();
}

function moveTo(place) {
  cursor = Math.max(0, Math.min(place, shown.length - 1));
  const top = cursor * ROW_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + 2 * ROW_HEIGHT - list.clientHeight));
  look(shown[cursor]);
}

/** On to the next undecided pair, or back to the list's pair from a runner-up. */
function advance() {
  const next = shown.findIndex((pair, place) => place > cursor && !decisionOf(pair));
  moveTo(current === shown[cursor] && next >= 0 ? next : cursor);
}

const wasSeen = () => list.ariaBusy !== "true" && drawn.pair === current && performance.now() - drawn.since >= SHORTEST_LOOK;

/** The decision that a key or button stands for on the pair in view, if any. Accept and reject answer what is offered. */
function meaningOf(action) {
  if (isLone(current)) return action === "none" ? "accept" : undefined;
  const relation = relationOf(current);
  const answers = relation ? { accept: relation, reject: `not-${relation}` } : {};
  return { none: undefined, same: "accept", accept: "accept", reject: "reject", broader: "broader", narrower: "narrower", ...answers }[action];
}

function act(action) {
  if (current === undefined) return;
  if (meaningOf(action)) decide(meaningOf(action));
  else say(isLone(current) ? "This is one entity. Look at a pair first, or press 0 if it has no partner." : "To say that an entity has no partner, find it under Unmapped.");
}

/** Decide the pair in view, if the curator can have seen it. `picked` is a runner-up to accept in its place. */
function decide(decision, { picked, then = advance } = {}) {
  if (current === undefined) return;
  if (!wasSeen()) return refuse("That came too quickly, and decided nothing.");
  const isWithdrawal = choose(current, decision, picked);
  const told = [picked, current].filter((pair) => pair !== undefined).map((pair) => `${decisionName(pair, decisionOf(pair)) ?? "taken back"}: ${pairName(pair)}`);
  say(`${[...(isWithdrawal ? ["the earlier pick is withdrawn"] : []), ...told].join("; ")}.`);
  drawNotices();
  then();
}

function takeBack() {
  if (!byId("take-back").disabled) decide(takenBack(current), { then: draw });
}

function numberedRunnerUp(number) {
  if (current === undefined) return undefined;
  return isLone(current) ? leadsOf(current)[number - 1]?.[1] : runnersUp(current).reverse().flat()[number - 1];
}

function pick(other) {
  if (other === undefined) return;
  if (isLone(current)) look(other);
  else decide("reject", { picked: other });
}

function comment(text) {
  takeStep([["comment", current, { value: text }]], commenting);
  commenting = true;
  drawNotices();
  drawList();
  drawProgress();
}

/** `way` is "undo" or "redo". The pair that the step was about comes into view. */
function retrace(way) {
  if (steps[way].length === 0) return;
  const { step, isDone } = travel(way);
  const [{ pair, after }] = step;
  const isOnePair = isShown(pair) && !after.from;
  commenting = false;
  drawNotices();
  if (!isOnePair) draw();
  else if (shown.includes(pair)) moveTo(shown.indexOf(pair));
  else look(pair);
  const what = isOnePair ? pairName(pair) : counted(new Set(step.map((each) => each.pair)).size, "pair");
  say(`${isDone ? `${way}ne` : `not ${way}ne, because another tab has newer work`}: ${what}.`);
}

async function save() {
  say("Exporting…");
  const name = await download();
  say(`Download of ${name} started. Check that it was saved, and give it to the next run as --input-alignment.`);
  drawProgress();
}

/** Export, but first ask about earlier decisions that would be missing from the file. */
function askAndSave() {
  readStorage();
  if (offers().some(({ isOpen }) => isOpen)) openReviews(true);
  else save();
}
