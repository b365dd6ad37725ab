// An entity that has no partner: why not, its best candidate, and its suggested parent.

/** The pairs that the entry offers to look at, each with its title. Their number keys follow this order. */
const leadsOf = (pair) => [["Best candidate", "candidate"], ["Suggested parent", "parent"]]
  .map(([title, key]) => [title, index.unmapped[key][pair - index.lone]])
  .filter(([, other]) => other !== null);
const otherEnd = (pair, entity) => pairs.source[pair] + pairs.target[pair] - entity;

function leadRow([title, other], entity, number) {
  return element("tr", {}, element("th", { scope: "row" }, title), element("td", {},
    element("ul", { className: "runners" }, element("li", {},
      element("button", { onclick: () => look(other) }, "Look ", element("kbd", {}, `${number}`)),
      element("button", { className: "look", onclick: () => look(other) }, isolated(entityName(otherEnd(other, entity)))),
      tagOf(other),
    )),
  ));
}

async function loneDetail(pair) {
  const entity = loneEntity(pair);
  const about = await record("entities", entity);
  const row = (title, cell) => cell && element("tr", {}, element("th", { scope: "row" }, title), element("td", {}, cell));
  const listOf = (texts) => foldedList(texts.map((text) => element("li", {}, isolated(text))));
  return [
    element("div", { className: "verdict" }, tagOf(pair), element("span", { className: "soft" }, sentence(about.why))),
    element("table", { className: "sides" }, element("tbody", {},
      row("", heading(pairs.source[pair] === entity ? "Source" : "Target", entity, "")),
      leadsOf(pair).map((lead, i) => leadRow(lead, entity, i + 1)),
      row("Synonyms", listOf(about.labels.map(([text]) => text).filter((text) => text !== index.names[entity]))),
      row("Definition", about.definition && element("p", { className: "prose" }, isolated(about.definition))),
      row("Kind", about.kind),
      row("Parents", listOf(about.parents)),
      row("Children", listOf(about.children)),
    )),
  ];
}

/** For the list: the entity's side, and its suggested parent. */
function placeOf(pair) {
  const [entity, parent] = [loneEntity(pair), index.unmapped.parent[pair - index.lone]];
  const side = pairs.source[pair] === entity ? "source" : "target";
  return element("span", { className: "name soft" }, parent === null ? side : [`${side}, under`, isolated(entityName(otherEnd(parent, entity)))]);
}
