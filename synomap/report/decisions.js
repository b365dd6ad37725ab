// What the curator did here. Each pair has its own item in the browser's storage, so two tabs cannot undo each other.

const STORE = `synomap:${summary.id}:`;
/** By "source target": {decision, comment}, and under `exported` what the two were at the last export. */
const edits = new Map();
const steps = [];

const keyOf = (pair) => `${index.curies[pairs.source[pair]]} ${index.curies[pairs.target[pair]]}`;
const pairByKey = once(() => new Map(pairs.source.map((_, pair) => [keyOf(pair), pair])));
const editOf = (pair) => (edits.size && edits.get(keyOf(pair))) || {};
const decisionOf = (pair) => editOf(pair).decision ?? index.earlier[pair];
const commentOf = (pair) => editOf(pair).comment ?? index.comments[pair] ?? "";
const stateOf = ({ decision, comment }) => JSON.stringify({ decision, comment });
const isUnexported = (edit) => stateOf(edit) !== (edit.exported ?? stateOf({}));
/** Edits that this page has no pair for stay in storage: they belong to a report made with other settings. */
const ownEdits = () => [...edits].filter(([key]) => pairByKey().has(key)).map(([, edit]) => edit);

function warn(message) {
  Object.assign(byId("warning"), { textContent: message, hidden: false });
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    warn("This browser cannot keep your decisions over a reload. Export them before you leave.");
  }
}

function loadEdits() {
  withStorage((storage) => {
    for (const key of Object.keys(storage)) {
      if (key.startsWith(STORE)) edits.set(key.slice(STORE.length), JSON.parse(storage.getItem(key)));
    }
  });
  const strays = [...edits].filter(([key, edit]) => isUnexported(edit) && !pairByKey().has(key)).length;
  if (strays) {
    warn(`${count(strays)} of your decisions are about pairs that this report lacks. Export them from the report in which you made them.`);
  }
}

function store(key, change) {
  edits.set(key, { ...edits.get(key), ...change });
  withStorage((storage) => storage.setItem(STORE + key, JSON.stringify(edits.get(key))));
}

/** Apply [pair, change] entries as one step that can be undone. `joined` continues the last step. */
function edit(changes, joined = false) {
  if (!joined) {
    steps.push(changes.map(([pair]) => [pair, { decision: editOf(pair).decision, comment: editOf(pair).comment }]));
  }
  for (const [pair, change] of changes) store(keyOf(pair), change);
}

/** Returns the pair that the step was about. */
function undoStep() {
  const step = steps.pop();
  for (const [pair, before] of step) store(keyOf(pair), before);
  return step[0][0];
}

/** The other pairs of this pair's two entities that are accepted. */
function acceptedRivals(pair) {
  const others = [pairs.source[pair], pairs.target[pair]].flatMap((entity) => pairsOf()[entity]);
  return others.filter((other) => other !== pair && decisionOf(other) === "accept");
}

/** As safe_cell in alignment_format/tables.py, for the one cell that is typed here. */
function safeCell(text) {
  const guarded = new RegExp(`^(?:${index.sssom.formula})`).test(text) ? `'${text}` : text;
  return /[\t\n\r"]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

async function exportSssom() {
  const { header, columns, rows, decisions } = index.sssom;
  const snapshot = new Map([...edits].filter(([key]) => pairByKey().has(key)));
  const lines = await mapRecords("rows", rows, ({ cells, pair, exported, shown }) => {
    const { decision, comment } = (pair !== null && snapshot.get(keyOf(pair))) || {};
    const changes = { ...decisions[decision], ...(shown && comment !== undefined && { comment: safeCell(comment.trim()) }) };
    if (!exported && !decision && !changes.comment) return "";
    return `${cells.map((cell, column) => changes[columns[column]] ?? cell).join("\t")}\n`;
  });
  const href = URL.createObjectURL(new Blob([header, lines.join("")], { type: "text/tab-separated-values" }));
  const download = `${summary.sides.map(({ name }) => name.replace(/\.\w+$/, "")).join("-")}.sssom.tsv`;
  element("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  for (const [key, edit] of snapshot) store(key, { exported: stateOf(edit) });
  return download;
}

addEventListener("beforeunload", (event) => {
  if (ownEdits().some(isUnexported)) event.preventDefault();
});
