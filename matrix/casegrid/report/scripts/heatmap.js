// The coverage heat map, for any two axes.

const MOST_ROWS = 200;
const MOST_COLUMNS = 60;
const axes = [/^scenario$/, /^level\./, /^(outcome|expects)$/].flatMap((kind) => index.facets.filter(({ key }) => kind.test(key)));

/** What a square shows of its tally: the text, the words for it, and how deep its colour is, from 0 to 1. */
const MEASURES = {
  cases: (tally, most) => [figure(tally.cases), count(tally.cases, "case"), tally.cases / most],
  work: (tally) => [figure(tally.work), `${figure(tally.work)} of ${count(tally.cases, "case")} need work`, tally.work / tally.cases],
  failed: (tally) => [
    tally.judged ? `${figure(tally.failed)}/${figure(tally.judged)}` : "–",
    tally.judged ? `${figure(tally.failed)} of ${count(tally.judged, "case")} failed` : "no case passed or failed",
    tally.failed / (tally.judged || 1),
  ],
};

function tallies(down, across) {
  const rows = new Map();
  const status = facets.get("status");
  const upToDate = status.values.indexOf(index.actions.keep.label);
  status.codes.forEach((code, position) => {
    const [row, column] = [down.codes[position] ?? -1, across.codes[position] ?? -1];
    if (!rows.has(row)) rows.set(row, new Map());
    if (!rows.get(row).has(column)) rows.get(row).set(column, { cases: 0, missing: 0, work: 0, failed: 0, judged: 0 });
    const tally = rows.get(row).get(column);
    if (position >= total) return void tally.missing++;
    const verdict = valueOf("verdict", position);
    tally.cases++;
    tally.work += code !== upToDate;
    tally.failed += verdict === "fail";
    tally.judged += verdict === "fail" || verdict === "pass";
  });
  return rows;
}

function square(tally, most, filters) {
  if (!tally) return h("td.unplanned", h("span.unseen", "not planned"));
  const missing = tally.missing > 0 && h("small", `${figure(tally.missing)} missing`);
  if (!tally.cases) return h("td.gap", missing);
  const [text, said, depth] = MEASURES[byId("map-measure").value](tally, most);
  const link = h("a", { href: addressOf(filters), "aria-label": said, title: said }, text);
  return h(`td.depth-${Math.ceil(depth * 4)}${missing ? ".gap" : ""}`, link, missing);
}

function drawHeatMap() {
  const [down, across] = ["map-rows", "map-columns"].map((id) => facets.get(byId(id).value));
  const grid = tallies(down, across);
  const ordered = (codes) => [...new Set(codes)].sort((a, b) => (a < 0) - (b < 0) || a - b);
  const allRows = ordered(grid.keys());
  const allColumns = ordered([...grid.values()].flatMap((row) => [...row.keys()]));
  const [rows, columns] = [allRows.slice(0, MOST_ROWS), allColumns.slice(0, MOST_COLUMNS)];
  const most = Math.max(...rows.flatMap((row) => columns.map((column) => grid.get(row).get(column)?.cases ?? 0)));
  const name = (facet, code) => breakable(facet.values[code] ?? NO_VALUE);
  const filter = (facet, code) => [facet.key, facet.values[code] ?? NO_VALUE];
  byId("map").dataset.measure = byId("map-measure").value;
  fill(
    byId("map"),
    h("caption.unseen", `${down.label} by ${across.label}`),
    h("thead", h("tr", h("td"), columns.map((column) => h("th", { scope: "col" }, name(across, column))))),
    h("tbody", rows.map((row) => h("tr",
      h("th", { scope: "row" }, name(down, row)),
      columns.map((column) => square(grid.get(row).get(column), most, [filter(down, row), filter(across, column)])),
    ))),
  );
  const cut = rows.length < allRows.length || columns.length < allColumns.length;
  fill(byId("map-cut"), cut && `The first ${rows.length} of ${figure(allRows.length)} rows and ${columns.length} of ${figure(allColumns.length)} columns.`);
}

function startHeatMap() {
  // A scenario has one category, so those two would make a poor first pair.
  const varied = axes.filter((facet) => new Set(facet.codes).size > 1 && facet.key !== "level.category");
  const best = [...new Set([...varied, ...axes])];
  ["map-rows", "map-columns"].forEach((id, turn) => {
    fill(byId(id), axes.map(({ key, label }) => h("option", { value: key }, label)));
    byId(id).value = (best[turn] ?? best[0]).key;
  });
  byId("map-controls").addEventListener("change", drawHeatMap);
  drawHeatMap();
}
