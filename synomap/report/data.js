// The data that synomap/report/queue.py prepared. Pairs and entities are numbers: their places in the index.
// The first `index.queued` pairs are the queue, decisions from the input follow, and then the other runners-up.

const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const { pairs, summary } = index;
const count = (number) => number.toLocaleString("en");
const confidence = (pair) => pairs.confidence[pair].toFixed(index.digits);
const entityName = (entity) => index.names[entity] || index.curies[entity];
const pairName = (pair) => `“${entityName(pairs.source[pair])}” and “${entityName(pairs.target[pair])}”`;

/** Strings become text nodes, so markup in a label stays text. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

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
    results.push(...(await unpack(`${kind}-${block}`)).map(change));
  }
  return results;
}

/** Each entity's pairs. */
const pairsOf = once(() => {
  const lists = index.names.map(() => []);
  pairs.source.forEach((source, pair) => {
    lists[source].push(pair);
    lists[pairs.target[pair]].push(pair);
  });
  return lists;
});
