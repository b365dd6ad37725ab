// What the curator did in this review, and the steps that this tab can undo and redo.

/** What the input alignment says. */
const given = (field, pair) => index.given[field][pair] ?? "";
const valueOf = (field, pair) => own[field].get(pair)?.value ?? given(field, pair);
const decisionOf = (pair) => valueOf("decision", pair);
const commentOf = (pair) => valueOf("comment", pair);
const same = (one, other) => one.trim() === other.trim();
const isChanged = (field, pair) => own[field].has(pair) && !same(valueOf(field, pair), given(field, pair));
const pairsWhere = (test) => new Set(FIELDS.flatMap((field) => [...own[field].keys()].filter((pair) => test(field, pair))));
const changedPairs = () => pairsWhere(isChanged);

const exportedAt = () => own.note.get("exported")?.at ?? 0;

function exportedValue(field, pair) {
  const edit = own[field].get(pair);
  return edit?.at > exportedAt() ? edit.was : valueOf(field, pair);
}

const unexportedPairs = () => pairsWhere((field, pair) => !same(valueOf(field, pair), exportedValue(field, pair)));

/** Each entity's CURIE and name. */
function endsOf(pair) {
  if (isShown(pair)) return entitiesOf(pair).map((entity) => [index.curies[entity], index.names[entity]]);
  return (own.decision.get(pair) ?? own.comment.get(pair)).ends;
}

/** Store an edit. Without one, go back to what the input alignment says. */
function put(field, pair, edit) {
  const [base, was] = [given(field, pair), exportedValue(field, pair)];
  if (!own.note.has("about")) writeItem("note", "about", about);
  // If an export has it otherwise, going back is itself a change that a later report must hear of.
  const isNeeded = edit || !same(was, base);
  writeItem(field, keyOf(pair), isNeeded && { value: base, ...edit, base, was, at: stamp(), ends: edit?.ends ?? endsOf(pair) });
}

/** Each step is a list of {field, pair, before, after}. */
const steps = { undo: [], redo: [] };
const stands = (step, side) => step.every((change) => own[change.field].get(change.pair)?.step === change[side]?.step);

/** Apply [field, pair, edit] entries as one step. `joined` makes it part of the last step, as with a comment's letters. */
function takeStep(entries, joined = false) {
  const continued = joined && stands(steps.undo.at(-1), "after") && steps.undo.pop();
  const step = stamp();
  const changes = entries.map(([field, pair, edit], i) => (
    { field, pair, before: continued ? continued[i].before : own[field].get(pair), after: { ...edit, step } }
  ));
  for (const { field, pair, after } of changes) put(field, pair, after);
  steps.undo.push(changes);
  steps.redo = [];
}

/** "undo" or "redo" a step. One that another tab has since changed is dropped instead: the newer work stays. */
function travel(way) {
  readStorage();
  const step = steps[way].pop();
  const [from, to, back] = way === "undo" ? ["after", "before", "redo"] : ["before", "after", "undo"];
  const isDone = stands(step, from);
  if (isDone) {
    for (const change of step) put(change.field, change.pair, change[to]);
    steps[back].push(step);
  }
  return { step, isDone };
}

/** The runners-up that were picked for this pair, each with the edit that withdraws the pick. */
function withdrawals(pair) {
  const key = keyOf(pair);
  return [...own.decision].filter(([, { pick }]) => pick?.by.includes(key)).map(([other, { value, pick }]) => {
    const by = pick.by.filter((each) => each !== key);
    return [other, by.length > 0 ? { value, pick: { ...pick, by } } : { value: pick.before }];
  });
}

/** Decide a pair, and accept the runner-up `picked` if there is one. Returns whether that withdrew an earlier pick. */
function choose(pair, decision, picked) {
  const withdrawn = [pair, picked].filter((each) => each !== undefined).flatMap(withdrawals);
  // The pair comes first, as the one that the step is about, and its own decision counts last.
  const edits = new Map([[pair, {}], ...withdrawn, [pair, { value: decision }]]);
  if (picked !== undefined) {
    const { value, pick } = edits.get(picked) ?? own.decision.get(picked) ?? { value: decisionOf(picked) };
    edits.set(picked, { value: "accept", pick: { by: [...(pick?.by ?? []), keyOf(pair)], before: pick?.before ?? value } });
  }
  takeStep([...edits].map(([each, edit]) => ["decision", each, edit]));
  return withdrawn.some(([other]) => other !== pair && decisionOf(other) !== "accept");
}

/** What taking back leaves: of a change made here, the input's decision; of the input's decision, none. */
const takenBack = (pair) => (isChanged("decision", pair) ? given("decision", pair) : "");

/** The other pairs of this pair's two entities that are accepted. */
function acceptedRivals(pair) {
  return entitiesOf(pair).flatMap((entity) => pairsOf()[entity]).filter((other) => other !== pair && decisionOf(other) === "accept");
}
