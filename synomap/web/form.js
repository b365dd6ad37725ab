// Sends the form without leaving the page, and shows the result in its place. After an error the form stays as it was.
"use strict";

const FILES = {
  "mappings.sssom.tsv": "The mappings and your decisions, for a spreadsheet and for the next run",
  "unmapped.tsv": "The entities that have no partner, and why",
  "review.html": "The review page, which needs no server",
  "mappings.bridge.owl": "OWL axioms, for Protégé or a reasoner",
  "mappings.skos.ttl": "SKOS triples, for a triple store",
  "alignment.rdf": "The Alignment API's format, for MELT",
};
const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const form = document.querySelector("form");
let urls = {};

function showResult({ mappings, summary, warnings, files }) {
  Object.values(urls).forEach((url) => URL.revokeObjectURL(url));
  const blob = (name) => new Blob([files[name]], { type: name.endsWith(".html") ? "text/html" : "application/octet-stream" });
  urls = Object.fromEntries(Object.keys(FILES).map((name) => [name, URL.createObjectURL(blob(name))]));
  byId("outcome").textContent = `Found ${mappings ? mappings.toLocaleString("en") : "no"} mapping${mappings === 1 ? "" : "s"}.`;
  byId("how-it-went").replaceChildren(...summary.map((textContent) => element("li", { textContent })));
  byId("warnings").replaceChildren(...warnings.map((text) => element("li", { textContent: `Warning: ${text}` })));
  byId("open-review").href = urls["review.html"];
  byId("downloads").replaceChildren(...Object.entries(FILES).flatMap(([name, use]) => [
    element("a", { href: urls[name], download: name, textContent: name }),
    element("span", { className: "soft", textContent: use }),
  ]));
  [form.hidden, byId("result").hidden] = [true, false];
  byId("result").focus();
}

function showFailure(textContent) {
  Object.assign(byId("failure"), { textContent, hidden: false });
}

function setWorking(isWorking) {
  form.querySelector("fieldset").disabled = isWorking;
  byId("working").hidden = !isWorking;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const asked = ["subsumptions", "oneToOne"].filter((id) => byId(id).checked).map((id) => [id, true]);
  form.elements.parameters.value = JSON.stringify({ preset: byId("preset").value, ...Object.fromEntries(asked) });
  const body = new FormData(form);
  byId("failure").hidden = true;
  setWorking(true);
  try {
    const reply = await fetch("review", { method: "POST", body });
    if (reply.ok) showResult(await reply.json());
    else showFailure(`The match failed. ${await reply.text()}`);
  } catch (error) {
    showFailure(`No reply came (${error.message}). Choose the files again, and check that the server runs.`);
  } finally {
    setWorking(false);
  }
});
byId("again").onclick = () => ([form.hidden, byId("result").hidden] = [false, true]);
