// The data that the Python modules beside this one prepared. Pairs and entities are numbers: their places in the index.
// The first `index.queued` pairs are the queue, decisions from the input follow, and then the other runners-up.
// From `index.lone` on, each is an entity that has no partner, paired with the entity NO_TERM.
// A pair that this page lacks goes by its key instead: its two IRIs, with a tab between them.

const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const { pairs, summary } = index;
const namespaces = new Map([...index.sssom.prefixes, ...index.namespaces]);
const NO_TERM = index.names.length - 1;
const isLone = (pair) => pair >= index.lone;
const loneEntity = (pair) => pairs.source[pair] + pairs.target[pair] - NO_TERM;
/** "broader" or "narrower", if the pair is offered with the target as that and not as an equivalent. */
const relationOf = (pair) => pairs.relation[pair];

function once(make) {
  let made;
  return () => (made ??= make());
}

async function unpack(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const unpacked = new Map();

async function record(kind, number) {
  const id = `${kind}-${Math.floor(number / index.block)}`;
  const block = unpacked.get(id) ?? unpack(id);
  unpacked.delete(id);
  unpacked.set(id, block);
  if (unpacked.size > 40) unpacked.delete(unpacked.keys().next().value);
  return (await block)[number % index.block];
}

async function mapRecords(kind, total, change) {
  const results = [];
  for (let block = 0; block * index.block < total; block++) {
    results.push(...(await unpack(`${kind}-${block}`)).map((each, i) => change(each, block * index.block + i)));
  }
  return results;
}

/** Each entity's pairs. */
const pairsOf = once(() => {
  const lists = index.names.map(() => []);
  pairs.source.slice(0, index.lone).forEach((source, pair) => {
    lists[source].push(pair);
    lists[pairs.target[pair]].push(pair);
  });
  return lists;
});

const prefixOf = (curie) => curie.slice(0, curie.indexOf(":"));
const localOf = (curie) => curie.slice(curie.indexOf(":") + 1);
/** The IRI. A CURIE whose prefix this page does not know stays as it is. */
const expand = (curie) => (namespaces.has(prefixOf(curie)) ? namespaces.get(prefixOf(curie)) + localOf(curie) : curie);
const iriOf = (entity) => expand(index.curies[entity]);
const isShown = (pair) => typeof pair === "number";
const entitiesOf = (pair) => [pairs.source[pair], pairs.target[pair]];
const keyOf = (pair) => (isShown(pair) ? entitiesOf(pair).map(iriOf).join("\t") : pair);
const sourceByIri = once(() => new Map([...new Set(pairs.source)].map((entity) => [iriOf(entity), entity])));

const loneByKey = once(() => new Map([...pairs.source.keys()].filter(isLone).map((pair) => [keyOf(pair), pair])));

/** The pair's number, or the key itself if this page lacks the pair. */
function pairFor(key) {
  const [source, target] = key.split("\t");
  if ([source, target].includes(iriOf(NO_TERM))) return loneByKey().get(key) ?? key;
  return pairsOf()[sourceByIri().get(source)]?.find((pair) => iriOf(pairs.target[pair]) === target) ?? key;
}
