// The conversation: sending turns, listing them, and saving them as a story.

import { correct } from "./correction.js";
import { effectLine, showDetails, showWelcome } from "./details.js";
import { button, byId, download, make, report, timestamp } from "./dom.js";
import { record } from "./microphone.js";
import { followReplies, request } from "./server.js";

let assistant;
let conversation;
let recorder = null;
let queue = Promise.resolve();

/** Run a task after the earlier ones, so that turns keep their order, and show its failure. */
function attempt(task) {
  const run = async () => {
    report("problem");
    assistant ??= await connect();
    conversation ??= begin();
    await task();
  };
  queue = queue.then(run).catch((error) => report("problem", error.message));
}

async function connect() {
  const about = await (await request("inspector/assistant")).json();
  byId("assistant").textContent = `${about.name} · ${about.quantization}`;
  document.title = `${about.name} · Dunnock inspector`;
  return about;
}

function begin() {
  const sender = `inspector-${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
  const replies = followReplies(sender, (reply) => append(make("li.unasked", replyBubble(reply))));
  byId("turns").replaceChildren();
  byId("save-story").disabled = true;
  showWelcome();
  return { sender, replies, events: [] };
}

async function restart() {
  await request(`conversations/${conversation.sender}/tracker`, undefined, "DELETE");
  conversation.replies.close();
  conversation = begin();
  byId("message").focus();
}

async function takeTurn(body) {
  const path = `inspector/conversations/${conversation.sender}/turn`;
  const trace = await (await request(path, body)).json();
  const { parse, effects, replies } = trace.turn;
  trace.isSpoken = body instanceof Blob;
  conversation.events.push(...trace.events);
  byId("save-story").disabled = false;

  const select = () => {
    for (const other of byId("turns").children) other.ariaCurrent = String(other === item);
    showDetails(trace, () => correct(parse, assistant));
  };
  const said = button(".said", select, parse.text || make("i", "no speech"));
  const item = make("li", said, effects.map(effectLine), replies.map(replyBubble));
  append(item);
  select();
}

function replyBubble(reply) {
  // An image stays an address: the page fetches nothing from elsewhere.
  const extras = ["image", "attachment", "custom"].filter((kind) => reply[kind]);
  return make(
    "div.reply",
    make("p", reply.text),
    extras.map((kind) => make("code", `${kind}: ${JSON.stringify(reply[kind])}`)),
    reply.buttons.map(({ title, payload }) =>
      button("", () => attempt(() => takeTurn({ text: payload ?? title })), title),
    ),
  );
}

function append(item) {
  byId("turns").append(item);
  byId("turns").scrollTop = byId("turns").scrollHeight;
}

async function speak() {
  const show = (ariaPressed, textContent) => Object.assign(byId("speak"), { ariaPressed, textContent });
  try {
    recorder = await record();
    show("true", "Stop");
    const recording = await recorder.recording;
    show("false", "Hearing…");
    await takeTurn(recording);
  } finally {
    recorder = null;
    show("false", "Speak");
  }
}

async function saveStory() {
  const { events } = conversation;
  const name = events.find((event) => event.event === "user")?.text.slice(0, 60) || "conversation";
  const story = await (await request("inspector/story", { name, events })).text();
  download(`test_story_${timestamp()}.yml`, story);
}

byId("composer").onsubmit = (event) => {
  event.preventDefault();
  const input = byId("message");
  const text = input.value.trim();
  if (!text) return;
  input.value = "";
  attempt(() =>
    takeTurn({ text }).catch((error) => {
      input.value ||= text;
      throw error;
    }),
  );
};
byId("speak").onclick = () => (recorder ? recorder.stop() : attempt(speak));
byId("restart").onclick = () => attempt(restart);
byId("save-story").onclick = () => attempt(saveStory);
attempt(() => byId("message").focus());
