// The dialog that turns a sentence into a training example.

import { button, byId, download, make, report, timestamp } from "./dom.js";
import { request } from "./server.js";

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}";
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, "gu");
const kindName = ({ entity, role, group }) => [entity, role, group].filter(Boolean).join(" · ");

/** The server counts characters where JavaScript counts UTF-16 units. */
function wordsOf(text) {
  return [...text.matchAll(WORD)].map(({ 0: word, index }) => {
    const start = [...text.slice(0, index)].length;
    return { word, start, end: start + [...word].length };
  });
}

/** Neighbouring words of one kind are one entity, unless a comma parts them. */
function entitiesOf(text, words) {
  const characters = [...text];
  const entities = [];
  words.forEach(({ kind, start, end }, index) => {
    if (!kind) return;
    const before = words[index - 1];
    const joins = before?.kind === kind && !characters.slice(before.end, start).includes(",");
    if (joins) entities.at(-1).end = end;
    else entities.push({ ...kind, start, end });
  });
  return entities;
}

export function correct(parse, assistant, onCorrected) {
  const [text, intent, brush] = ["text", "intent", "entity"].map((id) => byId(`example-${id}`));
  const kinds = assistant.entities;
  const dialog = byId("correction");
  let words = wordsOf(parse.text);
  for (const entity of parse.entities) {
    const kind = kinds.find((known) => kindName(known) === kindName(entity));
    for (const word of words) {
      if (entity.start < word.end && word.start < entity.end) word.kind ??= kind;
    }
  }

  function chip(word) {
    const element = button(".word", () => {
      word.kind = word.kind ? undefined : kinds[brush.selectedIndex];
      draw();
    });
    const draw = () => {
      element.ariaPressed = String(Boolean(word.kind));
      element.replaceChildren(word.word, make("small", word.kind && kindName(word.kind)));
    };
    draw();
    return element;
  }
  const showWords = () => byId("example-words").replaceChildren(...words.map(chip));

  text.value = parse.text;
  text.oninput = () => {
    const marked = new Map(words.map(({ word, kind }) => [word, kind]));
    words = wordsOf(text.value).map((word) => ({ ...word, kind: marked.get(word.word) }));
    showWords();
  };
  intent.replaceChildren(...assistant.intents.map((name) => new Option(name)));
  intent.value = parse.retrieval_intent ?? parse.intent_ranking[0]?.name;
  brush.replaceChildren(...kinds.map((kind) => new Option(kindName(kind))));
  byId("cancel-example").onclick = () => dialog.close();
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    const example = { text: text.value, intent: intent.value, entities: entitiesOf(text.value, words) };
    try {
      const file = await (await request("inspector/example", example)).text();
      download(`nlu_${timestamp()}.yml`, file);
      dialog.close();
      onCorrected(example);
    } catch (error) {
      report("example-problem", error.message);
    }
  };
  showWords();
  const advice = "This sentence holds several commands. Cut it down to the one to correct.";
  report("example-problem", new Set(parse.frames.map((frame) => frame.intent)).size > 1 ? advice : "");
  dialog.showModal();
}
