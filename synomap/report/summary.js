// The figures at the head of the page, and the run's details.

const bar = (dimension, share) => element("i", { style: `${dimension}: ${100 * share}%` });

function showSummary() {
  byId("title").textContent = about.title;
  document.title = `${about.title} · synomap review`;
  byId("warnings").append(...index.warnings.map((text) => element("li", {}, element("b", {}, "Warning: "), sentence(text))));

  // Each count is that of a filter, so the two cannot disagree.
  const nearMisses = filtered("Near misses").length;
  const counts = [
    ["proposed", filtered("Proposed").length, true],
    ["broader or narrower", filtered("Subsumptions").length],
    [nearMisses === 1 ? "near miss" : "near misses", nearMisses, true],
    ["repaired", filtered("Conflicts").length, true],
    ["unmapped", filtered("Unmapped").length],
    ["decided earlier", filtered("Decided earlier").length],
    ["vanished", summary.vanished.length],
  ];
  for (const [name, number] of counts.filter(([, number, always]) => number || always)) {
    byId("counts").append(element("div", {}, element("dt", {}, name), element("dd", {}, count(number))));
  }

  summary.sides.forEach(({ size, mapped }, side) => {
    const share = mapped / Math.max(size, 1);
    byId("coverage").append(
      element("span", {}, ["Source", "Target"][side]),
      element("span", { className: "bar" }, bar("width", share)),
      element("span", {}, `${count(mapped)} of ${count(size)} mapped (${Math.round(100 * share)}%)`),
    );
  });

  const [proposed, missed] = summary.histogram;
  const tallest = Math.max(1, ...proposed.map((number, bin) => number + missed[bin]));
  const bins = proposed.map((number, bin) => {
    const range = [bin, bin + 1].map((edge) => (edge / proposed.length).toFixed(2)).join(" to ");
    // On a square-root scale, or the sure mappings would flatten the doubtful ones.
    const scale = 1 / Math.sqrt(tallest * Math.max(1, number + missed[bin]));
    const title = `${range}: ${count(number)} proposed, ${count(missed[bin])} not`;
    return element("span", { title }, bar("height", number * scale), bar("height", missed[bin] * scale));
  });
  byId("histogram").append(...bins, element("hr", { style: `left: ${100 * summary.threshold}%` }));
  byId("histogram").ariaLabel = `Histogram of confidence. ${bins.map((bin) => bin.title).join(". ")}`;
  byId("threshold").textContent = `threshold ${summary.threshold}`;
}

function* flatSettings(table, path = "") {
  for (const [key, value] of Object.entries(table)) {
    if (value?.constructor === Object) yield* flatSettings(value, `${path}${key}.`);
    else yield [path + key, Array.isArray(value) ? value.join(", ") : `${value ?? "not set"}`];
  }
}

const runDetails = once(() => {
  const section = (title, note, rows) => [
    element("h3", {}, title),
    note && element("p", { className: "soft" }, note),
    element("table", {}, rows.map((cells) => element("tr", {}, cells.map((cell) => element("td", {}, typeof cell === "string" ? sentence(cell) : cell))))),
  ];
  const code = (text) => element("code", {}, text);
  const entity = (iri, name, successors) => [
    isolated(name), name && element("br"), code(iri),
    successors && element("p", {}, successors.length ? "Obsolete, replaced by " : "Obsolete", code(successors.join(" "))),
  ];
  const { oracle, repaired, vanished, inputs, threshold, version } = summary;
  const settings = { ...summary.settings, threshold: summary.settings.threshold ?? `${threshold}, chosen by the run` };
  return element("div", {},
    section("What was repaired", repaired.length ? "" : "No mapping was dropped for a logical conflict.", repaired),
    oracle && section(`The answers from ${oracle.name}`, oracle.record, oracle.answers),
    vanished.length > 0 && section(
      "Decisions about entities that have vanished",
      "They are not in the alignment. The export keeps them.",
      vanished.map(([source, target, sourceName, targetName, comment, successors]) =>
        [entity(source, sourceName, successors[0]), entity(target, targetName, successors[1]), isolated(comment)]),
    ),
    section("Inputs and their SHA-256", "", inputs.map(({ role, name, sha256 }) => [role, name, code(sha256)])),
    section(`Settings of synomap ${version}`, "", [...flatSettings(settings)].map(([key, value]) => [element("code", { style: "white-space: nowrap" }, key), value])),
  );
});
