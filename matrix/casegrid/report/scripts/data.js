// Opens the compressed blocks that the page holds.

const blocksOf = (kind) => [...document.querySelectorAll(`script[data-block="${kind}"]`)];

function unpack(block) {
  const text = atob(block.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
}

const index = JSON.parse(await unpack(blocksOf("index")[0]));
const facets = new Map(index.facets.map((facet) => [facet.key, facet]));
const rules = new Map(index.rules);
const sets = new Map(index.sets);
const total = index.ids.length;
const valueOf = (key, position) => facets.get(key)?.values[facets.get(key).codes[position]];

// A whole number past 2^53 would otherwise be shown with the wrong last digits.
function exactly(key, value, context) {
  const rounded = typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source);
  return rounded ? BigInt(context.source) : value;
}

const caseBlocks = blocksOf("cases");
let opened = {};

/** The case at `position`, with its finding, how it fared in the latest run and the source of its truth. */
async function entryAt(position) {
  const number = Math.floor(position / index.cases_per_block);
  if (opened.number !== number) opened = { number, lines: unpack(caseBlocks[number]).then((text) => text.split("\n")) };
  const entry = JSON.parse((await opened.lines)[position % index.cases_per_block], exactly);
  return { ...entry, source: valueOf("source", position) };
}

/** `text` as it is searched: without capitals or accents, and with plain quotation marks. */
function folded(text) {
  const lower = text.toLowerCase();
  if (!/[^\0-\x7f]/.test(lower)) return lower;
  return lower.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

const openings = Array(total).fill("");
const searched = Array(total).fill("");
const wordBlocks = blocksOf("words");
const reading = [];

async function readWordBlock(number) {
  (await unpack(wordBlocks[number])).split("\n").forEach((line, offset) => {
    const [position, [opening, rest]] = [number * index.words_per_block + offset, JSON.parse(line)];
    openings[position] = opening;
    searched[position] = folded(`${index.ids[position]}\n${opening}\n${rest}`);
  });
}

const wordBlock = (number) => (reading[number] ??= readWordBlock(number));

/** Fills `openings` and `searched` for these cases. */
const readWordsOf = (some) => Promise.all(some.map((position) => wordBlock(Math.floor(position / index.words_per_block))));

/** The same for all of them, a block at a time so that the page stays alive. */
async function readAllWords() {
  for (const number of wordBlocks.keys()) await wordBlock(number);
}
