// Sends the form without leaving the page, so that the number of mappings, the warnings or the error can be shown.
"use strict";

const form = document.querySelector("form");
const button = form.querySelector("button");
const outcome = document.getElementById("outcome");
const warnings = document.getElementById("warnings");
const download = document.getElementById("download");

function warningsOf(alignment) {
  return Array.from(alignment.matchAll(/^<!-- Warning: (.*) -->$/gm), (found) => JSON.parse(found[1]));
}

function warningItem(text) {
  const item = document.createElement("li");
  item.textContent = `Warning: ${text}`;
  return item;
}

async function show(reply) {
  if (!reply.ok) {
    outcome.textContent = `The match failed. ${await reply.text()}`;
    return;
  }
  const file = await reply.blob();
  const mappings = Number(reply.headers.get("Synomap-Mappings"));
  warnings.replaceChildren(...warningsOf(await file.text()).map(warningItem));
  outcome.textContent = `Found ${mappings ? mappings.toLocaleString("en") : "no"} mapping${mappings === 1 ? "" : "s"}.`;
  download.href = URL.createObjectURL(file);
  download.hidden = false;
  if (mappings) download.click();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = download.hidden = true;
  URL.revokeObjectURL(download.href);
  warnings.replaceChildren();
  outcome.textContent = "Matching…";
  try {
    await show(await fetch(form.action, { method: "POST", body: new FormData(form) }));
  } catch (error) {
    outcome.textContent = `No reply came (${error.message}). Choose the files again, and check that the server runs.`;
  } finally {
    button.disabled = false;
  }
});
