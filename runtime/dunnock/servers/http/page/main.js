// The conversation: sending turns, keeping them through a reload, and saving them as a story.

import { correct } from "./correction.js";
import { showDetails, showWelcome } from "./details.js";
import { byId, download, report, timestamp } from "./dom.js";
import { record } from "./microphone.js";
import { follow, request } from "./server.js";
import { entryItem, pendingItem, show } from "./transcript.js";

const NAME_CHARACTERS = 60;
const LOST = "The open question, the slots and any trip are gone, and so are timers that it does not store.";

let conversation;
let connected; // a promise, kept once the conversation knows its assistant
let unfollow;
let recorder = null;

/** A handler that shows its failure. Nothing queues here: the server orders turns, stops first. */
const attempt = (task) => async (...parts) => {
  report("problem");
  await task(...parts).catch((error) => report("problem", error.message));
};
const actions = { select, send: attempt(takeTurn) };
const path = () => `inspector/conversations/${conversation.sender}`;

function open(stored) {
  const sender = `inspector-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
  conversation = stored ?? { sender, entries: [], storyStart: 0, unanswered: 0 };
  byId("turns").replaceChildren();
  showWelcome();
  conversation.entries.forEach((entry) => display(entry));
  if (conversation.unanswered) add({ notice: "The page was reloaded before an answer came. That turn may have run." });
  conversation.unanswered = 0;
  keep();
  unfollow?.();
  connected = new Promise((resolve) => {
    unfollow = follow(conversation, (about) => resolve(meet(about)), hear);
  });
}

function meet(about) {
  const before = conversation.assistant;
  conversation.assistant = about;
  byId("assistant").textContent = `${about.name} · ${about.quantization}`;
  document.title = `${about.name} · Dunnock inspector`;
  if (before && before.run !== about.run && conversation.entries.length) {
    const isOther = before.name !== about.name;
    if (isOther) conversation.storyStart = conversation.entries.length;
    const change = isOther ? `now runs ${about.name}, not ${before.name}` : "has restarted";
    add({ notice: `The server ${change}. ${LOST}`, isRestart: true });
  }
  keep();
}

function hear({ after, replies }) {
  if (after === conversation.after && !replies.length) return;
  conversation.after = after;
  replies.forEach((reply) => add({ reply }));
  keep();
}

const storyTurns = () => conversation.entries.slice(conversation.storyStart).filter((entry) => entry.turn);

function keep() {
  byId("save-story").disabled = !storyTurns().length;
  try {
    sessionStorage.setItem("conversation", JSON.stringify(conversation));
  } catch {
    sessionStorage.removeItem("conversation");
    report("problem", "This conversation is too long for the browser to keep. A reload will lose it.");
  }
}

function add(entry, placeholder) {
  conversation.entries.push(entry);
  display(entry, placeholder);
}

function display(entry, placeholder) {
  if (entry.isRestart) byId("turns").querySelectorAll(".reply button").forEach((stale) => (stale.disabled = true));
  const item = show(entryItem(entry, actions), placeholder);
  if (entry.turn) select(entry, item);
}

function select(entry, item) {
  for (const other of byId("turns").children) other.ariaCurrent = String(other === item);
  const onCorrected = (example) => {
    if (entry.events.length) entry.events[0].correction = example;
    keep();
    select(entry, item);
  };
  showDetails(entry, () => correct(entry.turn.parse, conversation.assistant, onCorrected));
}

async function takeTurn(body) {
  const own = conversation;
  const address = `${path()}/turn`;
  const placeholder = show(pendingItem(body instanceof Blob ? "A recording" : body.text));
  own.unanswered++;
  keep();
  try {
    const [answer] = await Promise.all([request(address, body), connected]);
    const trace = await answer.json();
    if (own !== conversation) return;
    const followsTurn = Boolean(own.entries.findLast((entry) => entry.turn || entry.isRestart)?.turn);
    add({ ...trace, judging: own.assistant.judging, followsTurn }, placeholder);
  } finally {
    placeholder.remove();
    own.unanswered--;
    keep();
  }
}

async function restart() {
  recorder?.stop();
  const ending = request(path(), undefined, "DELETE");
  open();
  byId("message").focus();
  await ending;
}

async function speak() {
  const own = conversation;
  const label = (ariaPressed, textContent) => Object.assign(byId("speak"), { ariaPressed, textContent });
  recorder = { stop() {} }; // the browser may be asking for the microphone
  let recording;
  try {
    recorder = await record();
    label("true", "Stop");
    recording = await recorder.recording;
  } finally {
    recorder = null;
    label("false", "Speak");
  }
  if (own === conversation) await takeTurn(recording);
}

async function saveStory() {
  const turns = storyTurns();
  const name = [...turns[0].turn.parse.text].slice(0, NAME_CHARACTERS).join("") || "conversation";
  const events = turns.flatMap((turn) => turn.events);
  const story = await (await request("inspector/story", { name, events })).text();
  download(`test_story_${timestamp()}.yml`, story);
}

byId("composer").onsubmit = attempt(async (event) => {
  event.preventDefault();
  const input = byId("message");
  const text = input.value.trim();
  if (!text) return;
  input.value = "";
  await takeTurn({ text }).catch((error) => {
    input.value ||= text;
    throw error;
  });
});
byId("speak").onclick = attempt(async ({ detail: clicks }) => {
  if (clicks < 2) await (recorder ? recorder.stop() : speak());
});
document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", attempt(async (event) => {
  const files = [...event.dataTransfer.files];
  if (files.length) event.preventDefault();
  for (const file of files) await takeTurn(file);
}));
byId("restart").onclick = attempt(restart);
byId("save-story").onclick = attempt(saveStory);
open(JSON.parse(sessionStorage.getItem("conversation")));
