// What other reviews in this browser have that this one lacks. Nothing of it counts here until it is taken over.

const editsOf = (review) => FIELDS.flatMap((field) => [...review[field]].map(([pair, edit]) => [field, pair, edit]));
const leftUntil = (id) => own.note.get(`left ${id}`)?.at ?? -1;
const namespacesOfSides = once(() =>
  [pairs.source, pairs.target].map((entities) => {
    const prefixes = new Set([...new Set(entities)].map((entity) => prefixOf(index.curies[entity])));
    return new Set([...prefixes].map((prefix) => namespaces.get(prefix)));
  }),
);
/** The part of an IRI that its CURIE's prefix stands for. */
const namespaceOf = (iri, curie) => iri.slice(0, iri.length - localOf(curie).length);

/** Whether a review is about the same two ontologies, by their IRIs or by the namespaces of its pairs. */
function isRelated(review) {
  const ontologies = review.note.get("about")?.ontologies;
  const fits = ([, pair, { ends }]) =>
    isShown(pair) || pair.split("\t").every((iri, side) => namespacesOfSides()[side].has(namespaceOf(iri, ends[side][0])));
  return ontologies?.every((iri, side) => iri && iri === about.ontologies[side]) || editsOf(review).some(fits);
}

/** The review's edits that would change something here, and that no later edit has replaced. */
function newsIn(review) {
  const isReplaced = ([field, pair, { at }]) => [...reviews.values()].some((other) => {
    const later = other[field].get(pair)?.at;
    return later > at && later > leftUntil(other.id);
  });
  const canBeWritten = ([field, , { value }]) => field === "comment" || !value || value in index.sssom.decisions;
  return editsOf(review).filter(([field, pair, { value }]) => !same(value, valueOf(field, pair))).filter((entry) => canBeWritten(entry) && !isReplaced(entry));
}

/** Whether this review's input says something of the pair that the edit's review never knew, as after work in a spreadsheet. */
const clashes = ([field, pair, { value, base, was }]) => ![value, base, was, ""].some((known) => same(known, given(field, pair)));

/** Up to two offers from each other review: its edits that clash with the input alignment are offered apart. */
function offers() {
  return [...reviews.values()].filter((review) => review !== own).flatMap((review) => {
    const news = newsIn(review);
    return [false, true].flatMap((isClash) => {
      const entries = news.filter((entry) => clashes(entry) === isClash);
      const id = isClash ? `${review.id} clash` : review.id;
      const isOpen = entries.some(([, , { at }]) => at > leftUntil(id)) && isRelated(review);
      return entries.length > 0 ? [{ id, review, entries, isClash, isOpen }] : [];
    });
  });
}

function takeOver({ review, entries }) {
  const from = review.note.get("about")?.page ?? "an earlier version of this page";
  takeStep(entries.map(([field, pair, { value, pick, ends }]) => [field, pair, { value, pick, from, ends: isShown(pair) ? undefined : ends }]));
}

const leave = ({ id }) => writeItem("note", `left ${id}`, { at: stamp() });
