// Which cases the browser lists. The filters live in the address, so a view can be linked to and survives a reload.

const NO_VALUE = "(none)";
const addressOf = (filters) => `#cases?${new URLSearchParams(filters)}`;
const filtersNow = () => new URLSearchParams(location.hash.replace(/^[^?]*/, ""));

/** Every word must occur, and words in quotation marks must occur together. */
function searchTerms(query) {
  return [...folded(query).matchAll(/"([^"]+)"?|[^\s"]+/g)].map((match) => match[1] ?? match[0]);
}

async function matching(filters) {
  let found = filters.has("in") ? (sets.get(filters.get("in")) ?? []) : index.ids.map((_, position) => position);
  for (const [key, value] of filters) {
    if (facets.has(key)) {
      const { codes, values } = facets.get(key);
      const code = values.indexOf(value);
      found = code < 0 && value !== NO_VALUE ? [] : found.filter((position) => (codes[position] ?? -1) === code);
    }
  }
  if (filters.has("mine")) {
    found = found.filter((position) => (decisions.get(position)?.decision ?? "none") === filters.get("mine"));
  }
  for (const term of searchTerms(filters.get("q") ?? "")) {
    byId("found").ariaBusy = true;
    await readAllWords();
    byId("found").ariaBusy = false;
    found = found.filter((position) => searched[position].includes(term));
  }
  return found;
}

function setFilter(key, value) {
  const filters = filtersNow();
  if (value) filters.set(key, value);
  else filters.delete(key);
  filters.delete("case");
  history.replaceState(null, "", addressOf(filters));
  inTurn(applyFilters);
}

function drawFilters(filters) {
  for (const select of byId("filters").querySelectorAll("select")) select.value = filters.get(select.name) ?? "";
  if (document.activeElement !== byId("search")) byId("search").value = filters.get("q") ?? "";
  const chip = ([key, value]) => {
    const label = key === "in" ? value : `${facets.get(key)?.label ?? "my decision"}: ${value}`;
    const button = h("button.chip", { type: "button", "aria-label": `Remove the filter ${label}` }, h("span", label));
    button.addEventListener("click", () => {
      setFilter(key, "");
      byId("list").focus();
    });
    return button;
  };
  fill(byId("chips"), [...filters].filter(([key]) => facets.has(key) || key === "in" || key === "mine").map(chip));
}

function startFilters() {
  const select = ({ key, label, values, codes }) => {
    const counts = new Map();
    for (const code of codes.slice(0, total)) counts.set(code, (counts.get(code) ?? 0) + 1);
    const options = values.map((value, code) => counts.has(code) && h("option", { value }, `${value} (${figure(counts.get(code))})`));
    return h("label", label, h("select", { name: key }, h("option", { value: "" }, "any"), options));
  };
  byId("filters").prepend(...index.facets.map(select));
  byId("filters").addEventListener("change", ({ target }) => setFilter(target.name, target.value));
  byId("search").addEventListener("input", ({ target }) => setFilter("q", target.value));
  byId("filters-toggle").addEventListener("click", ({ currentTarget }) => {
    byId("filters").hidden = !byId("filters").hidden;
    currentTarget.setAttribute("aria-expanded", !byId("filters").hidden);
  });
}
