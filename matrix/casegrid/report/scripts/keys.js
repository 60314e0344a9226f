// Reviewing: what each key and button does.

const undoable = [];

async function decide(decision) {
  if (!view.found.length) return false;
  if (decision === "approve" && byId("approve").disabled) return void announce(NOT_APPROVABLE);
  if (!(await signed())) return false;
  const position = shownPosition();
  undoable.push([position, decisions.get(position)]);
  setDecision(position, decision, byId("why").value);
  drawDecision();
  announce(`${DECIDED[decision][0]}: ${index.ids[position]}`);
  return true;
}

function comment() {
  const position = shownPosition();
  const [before, why] = [decisions.get(position), byId("why").value];
  if (undoable.at(-1)?.[0] !== position) undoable.push([position, before]);
  const verdict = before?.decision === "comment" ? null : before?.decision;
  setDecision(position, verdict ?? (why.trim() ? "comment" : null), why);
  redrawRow(view.at);
}

async function undo() {
  if (!undoable.length) return announce("There is nothing to undo.");
  const [position, before] = undoable.pop();
  setDecision(position, before?.decision, before?.why);
  if (view.found.includes(position)) await showCase(view.found.indexOf(position));
  announce(`Undone: ${index.ids[position]}`);
}

function clear() {
  const position = shownPosition();
  if (!decisions.has(position)) return;
  undoable.push([position, decisions.get(position)]);
  setDecision(position, null);
  drawDecision();
  announce(`Cleared: ${index.ids[position]}`);
}

const step = (by) => () => showCase(view.at + by);

const COMMANDS = {
  next: step(1),
  previous: step(-1),
  "page-on": () => showCase((view.page + 1) * PAGE_SIZE),
  "page-back": () => showCase((view.page - 1) * PAGE_SIZE),
  first: () => showCase(0),
  last: () => showCase(Infinity),
  approve: async () => (await decide("approve")) && showCase(view.at + 1),
  reject: async () => (await decide("reject")) && byId("why").focus(),
  comment: async () => view.found.length && (await signed()) && byId("why").focus(),
  clear,
  undo,
  save: saveDecisions,
  "read-on": () => byId("detail").scrollBy(0, byId("detail").clientHeight * 0.8),
  "read-back": () => byId("detail").scrollBy(0, byId("detail").clientHeight * -0.8),
  search: () => byId("search").select(),
  help: () => byId("keys").showModal(),
};
const LETTERS = { j: "next", k: "previous", a: "approve", r: "reject", c: "comment", x: "clear", u: "undo", s: "save", "/": "search", "?": "help" };
const IN_LIST = { ArrowDown: "next", ArrowUp: "previous", PageDown: "page-on", PageUp: "page-back", Home: "first", End: "last", " ": "read-on" };

function onKey(event) {
  const { key, target } = event;
  const busy = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
  if (busy || byId("cases").hidden || document.querySelector("dialog[open]")) return;
  if (target.matches("input, textarea, select")) {
    if (target.matches("select") || !(key === "Escape" || (key === "Enter" && !event.shiftKey))) return;
    event.preventDefault();
    if (target.id === "why" && key === "Enter") inTurn(COMMANDS.next);
    target.blur();
    return byId("list").focus({ preventScroll: true });
  }
  const name = (target.id === "list" && IN_LIST[key]) || (byId("letters").checked && LETTERS[key.toLowerCase()]);
  if (!name) return;
  event.preventDefault();
  // A held key moves through the cases, but must not decide on ones that nobody saw.
  if (!event.repeat || Object.values(IN_LIST).includes(name)) inTurn(COMMANDS[name === "read-on" && event.shiftKey ? "read-back" : name]);
}

function startKeys() {
  addEventListener("keydown", onKey);
  for (const button of document.querySelectorAll("[data-command]")) {
    button.addEventListener("click", () => inTurn(COMMANDS[button.dataset.command]));
  }
  byId("why").addEventListener("input", comment);
  byId("why").addEventListener("focus", () => {
    if (reviewer()) return;
    byId("why").blur();
    inTurn(COMMANDS.comment);
  });
}
