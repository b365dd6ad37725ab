// The SSSOM file: the rows that rows.py prepared, with the curator's changes.

const { columns } = index.sssom;

/** As safe_cell in alignment_format/tables.py, for the cells that are made here. */
function safeCell(text) {
  const guarded = new RegExp(`^(?:${index.sssom.formula})`).test(text) ? `'${text}` : text;
  return /[\t\n\r"]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

/** The header's curie_map, and the prefixes that rows made here add to it. */
class Prefixes {
  declared = new Map(index.sssom.prefixes);
  added = "";

  /** A prefix for the namespace: the declared one, or else the suggestion, numbered if it means something else. */
  of(namespace, suggestion) {
    if (this.declared.get(suggestion) === namespace) return suggestion;
    let prefix = [...this.declared].find(([, each]) => each === namespace)?.[0];
    if (prefix) return prefix;
    prefix = suggestion;
    for (let number = 2; this.declared.has(prefix); number++) prefix = `${suggestion}${number}`;
    this.declared.set(prefix, namespace);
    this.added += `#  ${JSON.stringify(prefix)}: ${JSON.stringify(namespace)}\n`;
    return prefix;
  }

  header() {
    return index.sssom.header.replace(/^#curie_map:\n/m, (line) => line + this.added);
  }
}

/** The cells that name a pair for which the sheet has no row. */
function newRow({ key, ends }, number, prefixes) {
  const [subject, object] = key.split("\t").map((iri, side) => {
    const curie = ends[side][0];
    // Version 0.1.0 stored CURIEs only. One with an unknown prefix stays as it is, for the next run to resolve.
    return iri === curie ? curie : `${prefixes.of(namespaceOf(iri, curie), prefixOf(curie))}:${localOf(curie)}`;
  });
  const cells = { record_id: `record:${own.id}-${number}`, subject_id: subject, subject_label: ends[0][1], object_id: object, object_label: ends[1][1] };
  return Object.fromEntries(Object.entries(cells).map(([column, text]) => [column, safeCell(text)]));
}

function noClaim(prefixes) {
  const { prefix, namespace, local } = index.sssom.noClaim;
  return { predicate_id: `${prefixes.of(namespace, prefix)}:${local}`, mapping_justification: "semapv:UnspecifiedMatching" };
}

/** What becomes of a changed pair's rows, each given and returned as its filled cells by column. */
function changedRows({ decision, isDecided, comment }, rows, prefixes) {
  const exported = rows.filter((row) => row.exported);
  if (!isDecided && exported.length > 0) return exported.map(({ cells }, i) => ({ ...cells, comment: i === 0 ? comment : "" }));
  const forwards = ({ cells, backwards }) => Object.entries(cells).filter(([column]) => !(backwards && /^(subject|object)_/.test(column)));
  const merged = Object.fromEntries(rows.flatMap(forwards).reverse());
  for (const column of index.sssom.claim) delete merged[column];
  // A comment on a pair that the sheet leaves out must not bring it in as a mapping.
  const changed = { ...merged, ...((isDecided && index.sssom.decisions[decision]) || noClaim(prefixes)), comment };
  // A row such as "not broader" answers another question, and stays unless the new decision contradicts it.
  return [changed, ...rows.filter(({ denies }) => denies && denies !== decision).map(({ cells }) => cells)];
}

/** The file's parts, as things stand at the call. */
async function sssomParts() {
  const changes = new Map([...changedPairs()].map((pair) => [pair, {
    key: keyOf(pair), ends: endsOf(pair), rows: [],
    decision: decisionOf(pair), isDecided: isChanged("decision", pair), comment: safeCell(commentOf(pair).trim()),
  }]));
  const lines = await mapRecords("rows", index.sssom.rows, (row, line) => {
    const { cells, pair, exported, rank } = row;
    const change = changes.get(pair);
    if (!change) return exported ? `${cells.join("\t")}\n` : "";
    change.line ??= line;
    change.rows[rank] = { ...row, cells: Object.fromEntries(cells.map((cell, i) => [columns[i], cell]).filter(([, cell]) => cell)) };
    return "";
  });
  const prefixes = new Prefixes();
  for (const [, change] of [...changes].sort(([, a], [, b]) => (a.key < b.key ? -1 : 1))) {
    const line = change.line ?? lines.length;
    const rows = change.rows.length > 0 ? change.rows : [{ cells: newRow(change, line, prefixes) }];
    const text = (cells) => `${columns.map((column) => (Object.hasOwn(cells, column) ? cells[column] : "")).join("\t")}\n`;
    lines[line] = changedRows(change, rows, prefixes).map(text).join("");
  }
  return [prefixes.header(), lines.join("")];
}

/** Start the download and return the file's name. No browser tells a page whether the file was then saved. */
async function download() {
  readStorage();
  const parts = sssomParts();
  // Noted before the wait, so that whatever is decided meanwhile counts as not exported.
  const before = own.note.get("exported");
  if (editsOf(own).length > 0) writeItem("note", "exported", { at: stamp() });
  const blob = new Blob(await parts.catch((error) => {
    writeItem("note", "exported", before);
    throw error;
  }), { type: "text/tab-separated-values" });
  const href = URL.createObjectURL(blob);
  const name = `${summary.sides.map(({ name }) => name.replace(/\.\w+$/, "")).join("-")}.sssom.tsv`;
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}
