// The notices above the queue, and the dialog that lists this browser's reviews.

const MOST_LISTED = 200;
const pairsIn = (entries) => new Set(entries.map(([, pair]) => pair)).size;
const carriedEntries = () => editsOf(own).filter(([field, pair]) => !isShown(pair) && isChanged(field, pair));

/** Which report a review was made in, when, and how that report differs from this one. */
function origin(review) {
  const other = review.note.get("about");
  if (!other) return "an earlier version of this page, which did not record its inputs";
  const differences = Object.keys({ ...other.made, ...about.made }).filter((key) => other.made[key] !== about.made[key]);
  const last = editsOf(review).reduce((latest, [, , { at }]) => Math.max(latest, at), 0);
  const where = other.page === about.page ? "an earlier report at this path" : other.page;
  return `${where} (${other.title}, ${timeOf(last)}; differs in: ${differences.join(", ") || "results"})`;
}

function offerText({ review, entries, isClash }) {
  const clash = isClash ? " This report's input alignment says otherwise, and may be newer." : "";
  return `You decided or commented on ${counted(pairsIn(entries), "pair")} in ${origin(review)}.${clash}`;
}

function offerButtons(offer) {
  const answer = (act, words) => () => {
    readStorage();
    const fresh = offers().find(({ id }) => id === offer.id);
    if (fresh) act(fresh);
    say(words);
    applyFilters();
    drawNotices();
  };
  return [
    button(offer.isClash ? "Take over anyway" : "Take over", answer(takeOver, "Taken over into this review."), { className: offer.isClash ? "" : "primary" }),
    offer.isOpen && button("Leave", answer(leave, "Left out. They are still under Reviews.")),
  ];
}

function changesTable(entries, lastCell) {
  const wording = (field, pair, value) => (field === "comment" ? (value ? `“${value}”` : "no comment") : (decisionName(pair, value) ?? "taken back"));
  const rows = entries.slice(0, MOST_LISTED).map(([field, pair, { value, ends }]) => element("tr", {},
    (isShown(pair) ? endsOf(pair) : ends).map(([curie, name]) => element("td", {}, isolated(name), name && " ", element("code", { className: "soft" }, curie))),
    element("td", {}, sentence(wording(field, pair, value))),
    element("td", { className: "soft" }, lastCell(field, pair, valueOf(field, pair) && sentence(`here: ${wording(field, pair, valueOf(field, pair))}`))),
  ));
  const rest = entries.length - rows.length;
  return [element("table", {}, rows), rest > 0 && element("p", { className: "soft" }, `And ${count(rest)} more.`)];
}

function carriedSection() {
  const entries = carriedEntries();
  const takeBack = (field, pair) => button("Take back", () => {
    if (field === "decision") choose(pair, given(field, pair));
    else takeStep([[field, pair, { value: given(field, pair) }]]);
    drawChanges();
  });
  return entries.length > 0 && element("section", {}, element("h3", {}, "Carried into this review's export"), changesTable(entries, takeBack));
}

function reviewSection(review, itsOffers) {
  const size = counted(pairsIn(editsOf(review)), "pair");
  const remove = () => {
    if (confirm(`Delete that review's work on ${size} from this browser? This cannot be undone.`)) deleteReview(review);
    drawNotices();
  };
  return element("section", {},
    element("h3", {}, `From ${origin(review)}`),
    element("p", { className: "bar-of-buttons" },
      element("span", { className: "soft" }, `${size}.`, !isRelated(review) && " It seems to be about other ontologies.", itsOffers.length === 0 && " Nothing in it is new to this review."),
      button("Delete", remove),
    ),
    itsOffers.flatMap((offer) => [
      element("p", { className: "bar-of-buttons" },
        element("span", {}, `${counted(pairsIn(offer.entries), "pair")} ${offer.isClash ? "on which the input alignment says otherwise" : "new to this review"}:`),
        offerButtons(offer),
      ),
      ...changesTable(offer.entries, (field, pair, here) => here),
    ]),
  );
}

function drawReviews() {
  const all = offers();
  const others = [...reviews.values()].filter((review) => review !== own && editsOf(review).length > 0);
  const sections = others.sort((a, b) => isRelated(b) - isRelated(a)).map((review) => reviewSection(review, all.filter((offer) => offer.review === review)));
  const none = others.length === 0 && element("p", { className: "soft" }, "This page sees no other review in the browser.");
  byId("review-list").replaceChildren(element("div", {}, carriedSection(), sections, none));
}

/** `isExporting` adds the question whether to export without what is on offer. */
function openReviews(isExporting) {
  byId("before-export").hidden = !isExporting;
  drawReviews();
  byId("reviews").showModal();
}

function drawNotices() {
  const notice = (text, ...buttons) => element("p", { className: "notice bar-of-buttons" }, element("span", {}, text), buttons.flat());
  const show = () => button("Show", () => openReviews(false));
  const carried = pairsIn(carriedEntries());
  byId("notices").replaceChildren(...[
    storageFailed && notice("This browser cannot keep your decisions over a reload: its storage is off or full. Export them before you leave.", reviews.size > 1 && button("Delete old reviews", () => openReviews(false))),
    ...offers().filter(({ isOpen }) => isOpen).map((offer) => notice(offerText(offer), offerButtons(offer), show())),
    carried > 0 && notice(`Your work on ${counted(carried, "pair")} that this report cannot show goes into its export.`, show()),
  ].filter(Boolean));
  if (byId("reviews").open) drawReviews();
}
