// The reviews in the browser's storage: this page's own, and those of other reports.
//
// Each decision and each comment is an item of its own, written only when the curator changes it. So two tabs never
// overwrite each other's work. An item's name is "synomap-review:REVIEW:KIND:KEY". For the kinds "decision" and
// "comment", KEY is the pair's key, and the item is an edit:
//   value  the decision or the comment; "" for none
//   base   what the review's input alignment said
//   was    what the value was at the last export before this edit
//   at     when it was written
//   step   which step chose the value; undoing a later step brings it back
//   ends   each entity's CURIE and name, with which a report that lacks the pair can write its row
//   pick   for a picked runner-up: {by: the keys of the pairs it was picked for, before: its decision until then}
//   from   the report it was taken over from
// The kind "note" has the keys "about" (which report it is), "exported" (when), and "left OFFER" (up to which time).

const FIELDS = ["decision", "comment"];
const ITEM = /^synomap-review:(\w+):(decision|comment|note):(.+)$/s;
/** As version 0.1.0 wrote them: "synomap:REVIEW:CURIE CURIE", with {decision, comment, exported}. */
const OLD_ITEM = /^synomap:(\w+):(\S+) (\S+)$/;

const reviews = new Map();
/** The text of each item as it was last seen in storage. */
const seen = new Map();
let latestStamp = 0;
let storageFailed = false;

function reviewFor(id) {
  if (!reviews.has(id)) reviews.set(id, { id, decision: new Map(), comment: new Map(), note: new Map(), items: new Set() });
  return reviews.get(id);
}

const own = reviewFor(index.review);
/** The time, but later than all that is stored even if the clock was set back. */
const stamp = () => (latestStamp = Math.max(Date.now(), latestStamp + 1));

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    storageFailed = true;
  }
}

function remember(name, id, kind, key, value) {
  const review = reviewFor(id);
  const place = kind === "note" ? key : pairFor(key);
  review.items.add(name);
  if (value) review[kind].set(place, value);
  else review[kind].delete(place);
  latestStamp = Math.max(latestStamp, value?.at ?? 0);
}

function rememberOld(name, id, curies, item) {
  const exported = JSON.parse(item?.exported ?? "{}");
  for (const field of FIELDS) {
    const isEdited = item?.[field] !== undefined || exported[field] !== undefined;
    const edit = { value: item?.[field] ?? "", base: "", was: exported[field] ?? "", at: 0, ends: curies.map((curie) => [curie, ""]) };
    remember(name, `old${id}`, field, curies.map(expand).join("\t"), isEdited && edit);
  }
}

/** Take note of an item that is in storage, or with null that it is gone. */
function readItem(name, text) {
  const [current, old] = [ITEM.exec(name), OLD_ITEM.exec(name)];
  if (!(current || old) || seen.get(name) === text) return;
  seen.set(name, text);
  try {
    if (current) remember(name, ...current.slice(1), JSON.parse(text));
    else rememberOld(name, old[1], old.slice(2), JSON.parse(text));
  } catch (error) {
    console.warn(`The stored item ${name} is damaged, and was passed over.`, error);
  }
}

/** Catch up with other tabs. Their events come late, and not at all to a page that is frozen. */
function readStorage() {
  withStorage((storage) => Object.keys(storage).forEach((name) => readItem(name, storage.getItem(name))));
}

/** Set an item of this review, or without a value remove it. The page keeps it even if the storage is full. */
function writeItem(kind, key, value) {
  const name = `synomap-review:${own.id}:${kind}:${key}`;
  remember(name, own.id, kind, key, value);
  withStorage((storage) => {
    if (value) storage.setItem(name, JSON.stringify(value));
    else storage.removeItem(name);
    seen.set(name, storage.getItem(name));
  });
}

function deleteReview(review) {
  withStorage((storage) => review.items.forEach((name) => (storage.removeItem(name), seen.delete(name))));
  reviews.delete(review.id);
}

function readablePath() {
  try {
    return decodeURIComponent(location.pathname);
  } catch {
    return location.pathname;
  }
}

/** What another report needs in order to say where this one's decisions came from. */
const about = {
  title: summary.sides.map(({ name }) => name).join(" ↔ "),
  ontologies: summary.sides.map(({ iri }) => iri),
  page: readablePath(),
  made: { settings: JSON.stringify(summary.settings), version: summary.version },
};
for (const { role, sha256 } of summary.inputs) about.made[role] = `${about.made[role] ?? ""}${sha256.slice(0, 16)} `;
