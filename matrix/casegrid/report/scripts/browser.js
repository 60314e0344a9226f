// The list of cases, and which of them is shown.

const PAGE_SIZE = 50;
const view = { found: [], at: 0, page: -1 };
const shownPosition = () => view.found[view.at];
const onPage = (page) => view.found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
let turns = Promise.resolve();

/** Opening a case takes a moment. Acting in turn keeps a quick key press from landing on another case. */
function inTurn(action) {
  turns = turns.then(action).catch(reportError);
}

function row(at) {
  const position = view.found[at];
  const [status, verdict, mine] = [valueOf("status", position), valueOf("verdict", position), decisions.get(position)];
  return h("li", { role: "option", id: `row-${at}`, "data-at": at, "aria-posinset": at + 1, "aria-setsize": view.found.length, "aria-selected": at === view.at },
    h("span.opening", { dir: "auto" }, openings[position].slice(0, 200)),
    h("span.about",
      h("small", present([valueOf("scenario", position), valueOf("outcome", position)]).join(" · ")),
      status !== index.actions.keep.label && statusBadge(status),
      verdict in index.verdicts && verdict !== "pass" && verdictBadge(verdict),
      mine && badge(...DECIDED[mine.decision]),
    ),
  );
}

const redrawRow = (at) => byId(`row-${at}`)?.replaceWith(row(at));

function drawPage() {
  const first = view.page * PAGE_SIZE;
  fill(byId("list"), onPage(view.page).map((_, offset) => row(first + offset)));
  byId("page-back").disabled = first === 0;
  byId("page-on").disabled = first + PAGE_SIZE >= view.found.length;
}

function drawDecision() {
  const mine = decisions.get(shownPosition());
  for (const decision of ["approve", "reject"]) byId(decision).setAttribute("aria-pressed", mine?.decision === decision);
  if (byId("why").value !== (mine?.why ?? "")) byId("why").value = mine?.why ?? "";
  redrawRow(view.at);
}

async function showCase(wanted) {
  if (!view.found.length) return;
  const [before, at] = [view.at, Math.max(0, Math.min(wanted, view.found.length - 1))];
  const page = Math.floor(at / PAGE_SIZE);
  const [entry] = await Promise.all([entryAt(view.found[at]), readWordsOf(onPage(page))]);
  view.at = at;
  drawDetail(entry);
  if (view.page === page) redrawRow(before);
  else {
    view.page = page;
    drawPage();
  }
  drawDecision();
  fill(byId("position"), `${figure(at + 1)} of ${figure(view.found.length)}`);
  const [list, shown] = [byId("list"), byId(`row-${at}`)];
  list.setAttribute("aria-activedescendant", shown.id);
  list.scrollTop = Math.min(shown.offsetTop, Math.max(list.scrollTop, shown.offsetTop + shown.offsetHeight - list.clientHeight));
  rememberPlace();
}

let remembering;

// Browsers limit how often the address may change, so a held key must not change it each time.
function rememberPlace() {
  clearTimeout(remembering);
  remembering = setTimeout(() => {
    if (byId("cases").hidden || !view.found.length) return;
    const filters = filtersNow();
    filters.set("case", index.ids[shownPosition()]);
    history.replaceState(null, "", addressOf(filters));
    byId("cases-link").href = addressOf(filters);
  }, 150);
}

async function applyFilters() {
  clearTimeout(remembering);
  const filters = filtersNow();
  const found = await matching(filters);
  Object.assign(view, { found, page: -1 });
  drawFilters(filters);
  byId("panes").hidden = !found.length;
  byId("nothing").hidden = found.length > 0;
  await showCase(found.indexOf(positions.get(filters.get("case"))));
  fill(byId("found"), found.length === total ? count(total, "case") : `${figure(found.length)} of ${count(total, "case")}`);
}

function startBrowser() {
  byId("list").addEventListener("click", ({ target }) => {
    const clicked = target.closest("[data-at]");
    if (clicked) inTurn(() => showCase(Number(clicked.dataset.at)));
  });
  addEventListener("storage", ({ storageArea, key }) =>
    inTurn(() => {
      if (key) readDecision(storageArea, key);
      drawProgress();
      if (view.found.length) {
        drawPage();
        drawDecision();
      }
    }),
  );
}
