// Elements and wording.

const DECISIONS = {
  accept: "accepted", reject: "rejected", broader: "broader", narrower: "narrower",
  "not-broader": "not broader", "not-narrower": "not narrower", other: "other relation",
};
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/gu;

/** Strings become text nodes, so markup in a label stays text. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** By most of the letters. The browser's own "auto" goes by the first, and so turns an Arabic name that starts with "B12". */
const direction = (text) => (2 * (text.match(RIGHT_TO_LEFT)?.length ?? 0) > (text.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "ltr");
/** Text from the inputs, which runs in its own direction whatever stands around it. */
const isolated = (text, parts = text) => element("bdi", { dir: direction(text) }, parts);
/** A sentence of ours, in which each “quoted” name runs in its own direction. */
const sentence = (text) => text.split(/(?<=“)([^”]*)/).map((part, i) => (i % 2 ? isolated(part) : part));

const button = (text, onclick, properties = {}) => element("button", { onclick, ...properties }, text);
const count = (number) => number.toLocaleString("en");
const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
const confidence = (pair) => pairs.confidence[pair].toFixed(index.digits);
const timeOf = (stamp) => new Date(stamp).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

const namesakes = new Set(index.namesakes);
const entityName = (entity) => index.names[entity] || index.curies[entity];
const quotedName = (entity) => `“${entityName(entity)}”${namesakes.has(entity) ? ` (${index.curies[entity]})` : ""}`;
const pairName = (pair) => entitiesOf(pair).filter((entity) => entity !== NO_TERM).map(quotedName).join(" and ");
const decisionName = (pair, decision) => (isLone(pair) && decision === "accept" ? "no partner" : DECISIONS[decision]);

/** Put a sentence in the status line. Its end may be cut off, so what matters goes first. */
function say(text) {
  byId("said").title = text.charAt(0).toUpperCase() + text.slice(1);
  byId("said").replaceChildren(...sentence(byId("said").title));
}
