// One pair: its two entities side by side, the runners-up and the evidence.

const OUTCOMES = { kept: ["proposed", ""], conflict: ["conflict", "conflict"], refused: ["ruled out", "reject"] };
/** Scores with a plainer name. "!" marks those that speak against a pair. */
const SCORES = {
  similarity: "Similarity",
  evidence: "Confidence before rivals",
  bert: "The judge's log-odds",
  embedding: "Likeness by the embedder",
  embedding_lead: "Its lead over the weaker rival",
  embedding_lag: "Its lead over the stronger rival",
  oracle: "The oracle agrees",
  classifier: "BERT's opinion",
  meaning: "Likeness in meaning",
  placed_meaning: "Likeness in meaning, with parents",
  meaning_lead: "Lead in meaning over rivals",
  spelling: "Likeness in spelling",
  imbalance: "!Difference in the inputs' sizes",
  same_name: "Same name",
  literal_name: "Same name, to the letter",
  name_as_synonym: "One's name is a label of the other",
  name_cosine: "Likeness of names",
  class_closeness: "Closeness of all labels",
  shared_labels: "Shared labels",
  shared_acronym: "Shared acronym",
  shared_words: "Shared words",
  same_head: "Same main word",
  narrower: "If not the same, one is narrower",
  foreign: "Languages other than English",
  xref: "Cross-reference",
  decided_edit: "Difference seen in decisions",
  known_edit: "Difference seen in synonyms",
  winning_edit: "Difference seen in mappings",
  ancestors: "Mapped ancestors",
  parents: "Agreeing ancestors",
  only_children: "Few other children of mapped parents",
  children: "Mapped children",
  context: "Likeness of neighbours",
  overlap: "Share of neighbours with a partner",
  sure_overlap: "Share of neighbours with a close partner",
  uses: "Used by properties",
  domain: "Mapped domains",
  range: "Mapped ranges",
  signature: "Mapped domains and ranges",
  type: "Mapped types",
  name_odds: "Log-odds by the names",
  shared_values: "Shared values and links",
  other_values: "!Conflicting values and links",
  same: "Chance of the same meaning",
  wider: "Chance that the class is broader",
  homonym: "!Contexts about different things",
  closest: "No broader class lies closer",
  clash: "!Numbers, signs, order or opposites clash",
  difference: "!Difference in meaning",
  unvouched_difference: "!Difference that the inputs leave",
  unimplied_difference: "!Difference that the parents leave",
  name_difference: "!Difference between the names",
  name_contrast: "!Contrast between the names",
  replaced_word: "!Replaced word",
  rarest_word: "!Rarity of the differing words",
  unexplained_words: "!Unexplained words",
  ambiguity: "!Others have these labels",
  loose_synonym: "!Rests on a related synonym",
  level_clash: "!Mapped to the other's parent",
  leaf_clash: "!Only one has children",
  below_a_namesake: "!A parent has the same name",
};
const WORD = /([\p{L}\p{M}\p{N}]+|[+<>])/u;
/** Longer lists are folded, so that the runners-up stay in view. */
const FOLD_AFTER = 4;

function tagOf(pair) {
  const decision = decisionOf(pair);
  const other = pair < index.queued ? ["near miss", "miss"] : ["runner-up", "miss"];
  const offered = isLone(pair) ? [pairs.outcome[pair], "miss"] : relationOf(pair) && [`${relationOf(pair)}?`, ""];
  const undecided = given("decision", pair) ? ["taken back", "miss"] : (offered || (OUTCOMES[pairs.outcome[pair]] ?? other));
  const [text, style] = decision ? [decisionName(pair, decision), decision.startsWith("not-") ? "reject" : decision] : undecided;
  return element("span", { className: `tag ${style}` }, text);
}

/** The text, with the words marked that none of the `others` has. With nothing to compare with, none is. */
function marked(text, others) {
  const known = new Set(others.join(" ").toLowerCase().split(WORD));
  const differs = (part, i) => i % 2 && others.some(Boolean) && !known.has(part.toLowerCase());
  return isolated(text, text.split(WORD).map((part, i) => (differs(part, i) ? element("mark", {}, part) : part)));
}

/** The other pairs of the source, and those of the target, the most likely first. */
function runnersUp(pair) {
  return entitiesOf(pair).map((entity) =>
    pairsOf()[entity]
      .filter((other) => other !== pair && given("decision", other) !== "reject" && !relationOf(other))
      .sort((a, b) => pairs.confidence[b] - pairs.confidence[a])
      .slice(0, index.runnersUp),
  );
}

function runnerItem(other, entity, number) {
  const name = entityName(entity);
  const isMapped = (each) => decisionOf(each) === "accept" || (!decisionOf(each) && pairs.outcome[each] === "kept");
  const elsewhere = pairsOf()[entity].find((each) => each !== other && isMapped(each));
  return element("li", {},
    element("button", { onclick: () => pick(other), title: `Accept “${name}”, and reject this pair` }, "Pick ", element("kbd", {}, `${number}`)),
    element("button", { className: "look", onclick: () => look(other), title: `Look at ${index.curies[entity]}` },
      isolated(name), namesakes.has(entity) && element("span", { className: "id soft" }, ` ${index.curies[entity]}`),
    ),
    element("span", { className: "soft" }, confidence(other)),
    element("span", { className: "standing" },
      (other < index.listed || decisionOf(other)) && tagOf(other),
      elsewhere !== undefined && element("span", { className: "soft", title: pairName(elsewhere) }, "has a partner"),
    ),
  );
}

function heading(role, entity, otherName) {
  const iri = iriOf(entity);
  const link = /^https?:\/\//.test(iri) ? { href: iri, target: "_blank", rel: "noreferrer" } : {};
  return [
    element("span", { className: "side" }, `${role} · `),
    element("a", { className: "id", title: iri, ...link }, index.curies[entity]),
    element("h2", { dir: direction(entityName(entity)) }, marked(entityName(entity), [otherName])),
  ];
}

function foldedList(items) {
  const extra = items.length > FOLD_AFTER + 1 ? items.slice(FOLD_AFTER) : [];
  for (const item of extra) item.classList.add("extra");
  const more = element("button", { className: "more", onclick: toggleFolding }, `${extra.length} more `, element("kbd", {}, "M"));
  return items.length > 0 && element("ul", {}, items, extra.length > 0 && element("li", { className: "fold" }, more));
}

function toggleFolding() {
  byId("detail").classList.toggle("unfolded");
}

function sidesTable(pair, records, matched) {
  const ends = entitiesOf(pair);
  const row = (title, cell) => {
    const cells = [cell(records[0], records[1], 0), cell(records[1], records[0], 1)];
    const nothing = () => element("span", { className: "soft" }, "none");
    return cells.some(Boolean) && element("tr", {}, element("th", { scope: "row" }, title), cells.map((each) => element("td", {}, each || nothing())));
  };
  const above = (entity) => [...entity.parents, ...entity.wholes];
  const compared = (texts, others) => texts.map((text) => element("li", {}, marked(text, others)));
  // Under an entity stand the others that could take its place.
  const [forSource, forTarget] = runnersUp(pair);
  const items = (others, entities, first) => others.map((other, i) => runnerItem(other, entities[other], first + i));
  const runners = [items(forTarget, pairs.source, 1), items(forSource, pairs.target, forTarget.length + 1)];
  return element("table", { className: "sides" }, element("tbody", {},
    row("", (_, __, side) => heading(["Source", "Target"][side], ends[side], entityName(ends[1 - side]))),
    row("Matched on", (_, __, side) => matched && marked(matched[side], [matched[1 - side]])),
    row("Synonyms", (own, other, side) => foldedList(
      own.labels.filter(([text]) => text !== index.names[ends[side]]).map(([text, kind, language]) => {
        const note = [kind, language !== "en" && language].filter(Boolean).join(", ");
        return element("li", {}, marked(text, other.labels.map(([each]) => each)), note && element("small", {}, ` (${note})`));
      }),
    )),
    row("Definition", (own, other) => own.definition && element("p", { className: "prose", dir: direction(own.definition) }, marked(own.definition, [other.definition]))),
    row("Kind", (own) => own.kind),
    ...[["Type", "types"], ["Domain", "domain"], ["Range", "range"]].map(([title, key]) =>
      row(title, (own, other) => foldedList(compared(own[key] ?? [], other[key] ?? [])))),
    row("Parents", (own, other) => foldedList(compared(own.parents, above(other)))),
    row("Part of", (own, other) => foldedList(compared(own.wholes, above(other)))),
    row("Children", (own) => foldedList([
      ...compared(own.children, []),
      own.childCount > own.children.length && element("li", { className: "soft" }, `and others, ${count(own.childCount)} in all`),
    ].filter(Boolean))),
    row("Runners-up", (_, __, side) => runners[side].length > 0 && element("ul", { className: "runners" }, runners[side])),
  ));
}

function evidence(row) {
  const scores = row.scores.split("|").filter((each) => each.includes("="));
  const order = Object.keys(SCORES);
  const items = scores.map((each) => each.split("=")).sort(([a], [b]) => order.indexOf(a) - order.indexOf(b)).map(([name, value]) => {
    const title = SCORES[name] ?? name.replaceAll("_", " ");
    const className = Number(value) === 0 ? "soft" : title.startsWith("!") ? "against" : "";
    return element("div", { className, title: name }, element("dt", {}, title.replace("!", "")), element("dd", {}, Number(value).toFixed(2)));
  });
  return items.length > 0 && element("section", { className: "extra" }, element("h3", {}, "Scores"), element("dl", { className: "scores" }, items));
}

function partnerNotice(pair, rival) {
  const [shared, other] = pairs.source[rival] === pairs.source[pair] ? [pairs.source, pairs.target] : [pairs.target, pairs.source];
  const partner = `“${entityName(other[rival])}” (${index.curies[other[rival]]})`;
  return element("p", { className: "notice" }, sentence(`${quotedName(shared[pair])} already has an accepted partner: ${partner}.`));
}

async function pairDetail(pair) {
  const [row, ...records] = await Promise.all([
    record("rows", index.rowOf[pair]),
    record("entities", pairs.source[pair]),
    record("entities", pairs.target[pair]),
  ]);
  const from = own.decision.get(pair)?.from;
  return [
    element("div", { className: "verdict" },
      !given("decision", pair) && element("strong", { title: "Confidence" }, confidence(pair)),
      tagOf(pair),
      element("span", { className: "soft" }, sentence(row.reason)),
    ),
    row.gist && element("p", { className: "gist" }, sentence(row.gist)),
    from && element("p", { className: "soft" }, `This decision was taken over from ${from}.`),
    ...acceptedRivals(pair).map((rival) => partnerNotice(pair, rival)),
    sidesTable(pair, records, row.matched),
    evidence(row),
    element("button", { className: "more folding", onclick: toggleFolding },
      element("span", { className: "fold" }, "Show the scores and all the rest "), element("span", { className: "extra" }, "Show less "), element("kbd", {}, "M"),
    ),
  ].filter(Boolean);
}
