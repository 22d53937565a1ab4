// Goes through the stories, latest night first, and loads only the files that the vocabularies say have the words.
// A story's text is only ever added as text nodes.
"use strict";

const AT_ONCE = 200; // results, before the reader is asked
const IN_PARALLEL = 8; // files
const SHORTEST_START = 5; // letters. A shorter word must be whole, or "Fed" would find "federal"

const byId = (id) => document.getElementById(id);
const site = JSON.parse(byId("data").textContent);
const WORD = new RegExp(site.patterns.word, "gu");
const IGNORED = new RegExp(site.patterns.ignored, "gu");
const JOINED = new RegExp(site.patterns.joined, "u");

const folded = (text) => text.normalize("NFKD").replace(IGNORED, "").toLowerCase().replaceAll("ß", "ss");
const wordsOf = (text) => folded(text).match(WORD) ?? [];
const spaced = (text) => ` ${wordsOf(text).join(" ")} `;

// What a spaced text has if it has these words in a row. Scripts that join their words have no edges to match.
function needleOf(words, isQuoted) {
  const last = words.at(-1);
  const mayGoOn = JOINED.test(last) || (!isQuoted && last.length >= SHORTEST_START);
  return (JOINED.test(words[0]) ? "" : " ") + words.join(" ") + (mayGoOn ? "" : " ");
}

function parse(query) {
  const parts = [...query.matchAll(/["“”„«»]([^"“”„«»]*)["“”„«»]|\S+/g)];
  const terms = parts.map(([all, quoted]) => [wordsOf(quoted ?? all), quoted !== undefined]);
  const wanted = terms.filter(([words]) => words.length);
  return {
    // These rule most stories out, at a fraction of the cost of cutting them into words.
    rough: wanted.map(([words]) => new RegExp(words.join("[^\\p{L}\\p{M}\\p{N}]*"), "u")),
    phrases: wanted.map(([words, isQuoted]) => needleOf(words, isQuoted)),
    words: wanted.flatMap(([words, isQuoted]) => words.map((word) => needleOf([word], isQuoted))),
  };
}

// Gives nothing for a file that is gone or damaged, and tells the reader.
function load(address) {
  return new Promise((resolve) => {
    const script = document.createElement("script");
    script.onload = script.onerror = () => {
      script.remove();
      if (script.beamsum === undefined) byId("failed").hidden = false;
      resolve(script.beamsum);
    };
    script.src = address;
    document.head.append(script);
  });
}

// For each word, the characters of the files that have it. A needle has only letters, digits and edges.
async function slotsWith(words, address) {
  const vocabulary = address && words.length ? await load(address) : undefined;
  if (vocabulary === undefined) return [];
  return words.map((needle) => {
    const [before, after] = [needle[0], needle.at(-1)].map((edge) => (edge === " " ? "" : "\\S*"));
    const lines = vocabulary.matchAll(new RegExp(`^${before}${needle.trim()}${after} (.*)$`, "gm"));
    return [...lines].map((line) => line[1]).join("");
  });
}

async function* candidates(query, section) {
  const looked = new Map();
  for (const night of site.nights.filter((each) => !section || each.sections.includes(section))) {
    for (const [place, address] of night.files.entries()) {
      const slot = (night.slot ?? 0) + place;
      const number = Math.floor(slot / site.perVocabulary);
      if (!looked.has(number)) looked.set(number, await slotsWith(query.words, site.vocabularies[number]));
      const character = String.fromCharCode(site.firstCharacter + (slot % site.perVocabulary));
      if (looked.get(number).every((slots) => slots.includes(character))) yield { night, address };
    }
  }
}

const linesOf = (story) => [story.headline[0], story.text[0], ...(story.other ?? [])];

async function* matches(query, section) {
  const loading = [];
  async function* next() {
    const [night, stories] = loading.shift();
    for (const story of (await stories) ?? []) {
      if (section && !story.sections?.includes(section)) continue;
      const whole = folded(linesOf(story).join("\n"));
      if (!query.rough.every((pattern) => pattern.test(whole))) continue;
      const text = linesOf(story).map(spaced).join("");
      if (query.phrases.every((needle) => text.includes(needle))) yield { night, story };
    }
  }
  for await (const { night, address } of candidates(query, section)) {
    if (loading.push([night, load(address)]) === IN_PARALLEL) yield* next();
  }
  while (loading.length) yield* next();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function marked(text, query) {
  const pieces = text.split(new RegExp(`(${site.patterns.word})`, "u"));
  const isWanted = (piece) => query.words.some((needle) => spaced(piece).includes(needle));
  return pieces.map((piece, place) => (place % 2 && isWanted(piece) ? element("mark", {}, piece) : piece));
}

// The story, and another article's title if only that has what was asked for.
function resultOf(night, story, query) {
  const shown = spaced(story.headline[0]) + spaced(story.text[0]);
  const unseen = query.phrases.filter((needle) => !shown.includes(needle));
  const other = story.other?.find((line) => unseen.some((needle) => spaced(line).includes(needle)));
  const part = (tag, properties, [text, lang, dir]) => element(tag, { ...properties, lang, dir }, ...marked(text, query));
  const href = `${night.folder}/${story.page ? `stories-${story.page}` : "digest"}.html#${encodeURIComponent(story.id)}`;
  const notes = (story.notes ?? []).map((note) => element("b", { className: "note" }, site.words[note]));
  const about = [night.label, ...(story.sections ?? [])].filter(Boolean).map((text) => element("bdi", {}, text));
  return element(
    "article",
    {},
    element("p", { className: "about" }, ...notes, ...about),
    element("h2", { dir: story.headline[2] }, part("a", { href }, story.headline)),
    part("p", {}, story.text),
    other ? part("p", { className: "quiet" }, [other, "", "auto"]) : "",
  );
}

async function search(query, section) {
  const [status, results, more] = ["status", "results", "more"].map(byId);
  const count = (words) => words.replace("{count}", results.childElementCount);
  status.textContent = site.words.searching;
  for await (const { night, story } of matches(query, section)) {
    const isFull = results.childElementCount && results.childElementCount % AT_ONCE === 0;
    if (isFull) {
      status.textContent = count(site.words.found_so_far);
      more.hidden = false;
      await new Promise((resolve) => (more.onclick = resolve));
      more.hidden = true;
      status.textContent = site.words.searching;
    }
    results.append(resultOf(night, story, query));
    if (isFull) results.lastChild.querySelector("a").focus();
  }
  status.textContent = count(site.words.found);
}

const asked = new URLSearchParams(location.search);
const [text, section] = ["q", "section"].map((name) => asked.get(name) ?? "");
const form = document.querySelector("form").elements;
form.q.value = text;
if (form.section) form.section.value = section;
if (byId("wider")) byId("wider").search = location.search;
const query = parse(text);
if (query.phrases.length || section) search(query, section);
else form.q.focus();
