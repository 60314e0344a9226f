// A reviewer's decisions. Each goes to the browser's storage at once, under its own key, so that neither a closed
// page nor a second tab loses one. The key holds the case's digest: a decision is about the case as it was shown.

const DECIDED = { approve: ["Approved", "good"], reject: ["Rejected", "bad"], comment: ["Commented", "info"] };
const PREFIX = `casegrid/1/${JSON.stringify([index.project, index.suite])}/`;
const REVIEWER = "casegrid/1/reviewer";
const positions = new Map(index.ids.map((id, position) => [id, position]));
const recorded = new Map(index.decided);
const decisions = new Map();
let unsaved = false;

const keyOf = (position) => `${PREFIX}${index.digests[position].split(".")[0]}/${index.ids[position]}`;

/** Runs `use` on the storage, which a browser may refuse or have filled. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    byId("storage-warning").hidden = false;
  }
}

/** Follows what the storage holds under `key`, and drops a decision that the dataset has taken in. */
function readDecision(storage, key) {
  const id = key.slice(key.indexOf("/", PREFIX.length) + 1);
  const position = positions.get(id);
  if (!key.startsWith(PREFIX) || position === undefined) return;
  const made = JSON.parse(storage.getItem(key));
  const same = (old) => ["decision", "by", "on", "why"].every((part) => (old[part] ?? "") === made[part].trim());
  if (made && recorded.get(id)?.some(same)) storage.removeItem(key);
  else if (key === keyOf(position)) hold(position, made);
}

const hold = (position, made) => (made ? decisions.set(position, made) : decisions.delete(position));

function localDate() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

const reviewer = () => byId("reviewer").value.trim();

/** Records a decision on a case or, with none, takes it back. */
function setDecision(position, decision, why) {
  const made = { id: index.ids[position], decision, by: reviewer(), on: localDate(), why, digest: index.digests[position] };
  hold(position, decision && made);
  withStorage((storage) => (decision ? storage.setItem(keyOf(position), JSON.stringify(made)) : storage.removeItem(keyOf(position))));
  unsaved = decisions.size > 0;
  drawProgress();
}

function drawProgress() {
  const counts = { approve: 0, reject: 0, comment: 0 };
  for (const { decision } of decisions.values()) counts[decision]++;
  const parts = Object.entries(counts).filter(([, number]) => number);
  const said = parts.map(([decision, number]) => `${figure(number)} ${DECIDED[decision][0].toLowerCase()}`);
  fill(byId("progress"), said.join(" · ") || "No decisions yet");
  byId("save").disabled = !decisions.size;
  if (unsaved) byId("saved").hidden = true;
}

function saveDecisions() {
  if (!decisions.size) return announce("There are no decisions to save.");
  const made = [...decisions].sort(([a], [b]) => a - b).map(([, each]) => ({ ...each, why: each.why.trim().toWellFormed() }));
  const text = JSON.stringify({ format_version: 1, suite: index.suite, decisions: made }, null, 2);
  const href = URL.createObjectURL(new Blob([`${text}\n`], { type: "application/json" }));
  h("a", { href, download: byId("save").dataset.file }).click();
  unsaved = false;
  byId("saved").hidden = false;
  announce(byId("saved").textContent);
}

/** Says whether the reviewer has a name, asking for one if need be. */
async function signed() {
  if (reviewer()) return true;
  const dialog = byId("signing");
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  if (dialog.returnValue) {
    byId("reviewer").value = byId("signature").value;
    rememberReviewer();
  }
  return Boolean(reviewer());
}

const rememberReviewer = () => withStorage((storage) => storage.setItem(REVIEWER, reviewer()));

function startDecisions() {
  byId("reviewer").value = withStorage((storage) => storage.getItem(REVIEWER)) ?? "";
  byId("reviewer").addEventListener("input", rememberReviewer);
  // A private window forgets its storage, and does not say that it is one.
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  withStorage((storage) => Object.keys(storage).forEach((key) => readDecision(storage, key)));
  drawProgress();
}
