// Finding pairs by their labels, identifiers and comments.

/** Letters that Unicode does not take apart into a plain letter and a mark. */
const PLAIN_LETTERS = { ø: "o", ß: "ss", æ: "ae", œ: "oe", đ: "d", ð: "d", ħ: "h", ı: "i", ł: "l", þ: "th", ς: "σ", ـ: "" };
const ODD_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");

function plain(text) {
  if (/^[\0-~]*$/.test(text)) return text.toLowerCase();
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(ODD_LETTER, (letter) => PLAIN_LETTERS[letter]);
}

const phrase = (text) => plain(text).replace(/[\s_]+/g, " ").trim();

/** For each entity: its labels, each between line breaks, and its identifier in parts. */
const searchable = once(() => {
  const starts = new Map([...namespaces].map(([prefix, namespace]) => [prefix, [plain(`${prefix}:`), plain(namespace)]]));
  return mapRecords("entities", NO_TERM, ({ labels }, entity) => ({
    labels: `\n${labels.map(([text]) => phrase(text)).join("\n")}\n`,
    starts: starts.get(prefixOf(index.curies[entity])),
    local: plain(localOf(index.curies[entity])),
  }));
});

/** Whether the word is in the CURIE or the IRI, and not only in the part that the whole ontology shares. */
function identifies(word, { starts, local }) {
  const reachesLocal = (start) => (start + local).includes(word, Math.max(0, start.length - word.length + 1));
  return local.includes(word) || (/[:_/#]/.test(word) && starts.some(reachesLocal));
}

/** Those of the pairs that have every word. Exact names and identifiers come first, then exact synonyms. */
async function search(candidates, query) {
  const entities = await searchable();
  const [whole, words] = [phrase(query), plain(query).split(/\s+/).filter(Boolean)];
  const tests = words.map((word) => {
    const spaced = word.replaceAll("_", " ");
    const found = entities.map((entity) => entity.labels.includes(spaced) || identifies(word, entity));
    return (pair) => found[pairs.source[pair]] || found[pairs.target[pair]] || plain(commentOf(pair)).includes(word);
  });
  const identifier = words.join(" ");
  const rankOf = (entity) => {
    const { labels, starts, local } = entities[entity];
    if (identifier.endsWith(local) && ["", ...starts].some((start) => start + local === identifier)) return 0;
    return labels.includes(`\n${whole}\n`) ? Number(phrase(index.names[entity]) !== whole) : 2;
  };
  const ranked = candidates.filter((pair) => tests.every((test) => test(pair))).map((pair) => {
    const ranks = entitiesOf(pair).filter((entity) => entity !== NO_TERM).map(rankOf);
    return [pair, 3 * Math.min(...ranks) + Math.max(...ranks)];
  });
  return ranked.sort(([, a], [, b]) => a - b).map(([pair]) => pair);
}
