// The list of turns. An entry is a turn's trace, a `reply` that came unasked, or a `notice`.

import { effectLine } from "./details.js";
import { button, byId, make, worded } from "./dom.js";
import { verdict } from "./verdict.js";

const divider = (text) => make("p.divider", text);

/** Add an item at the end, or in the place of the one that stood in for it. */
export function show(item, placeholder) {
  if (placeholder) placeholder.replaceWith(item);
  else byId("turns").append(item);
  byId("turns").scrollTop = byId("turns").scrollHeight;
  return item;
}

export const pendingItem = (text) =>
  make("li.pending", worded("p.said", text), make("p.hint", "Waiting for the answer…"));

/** `actions` has `select(entry, item)` and `send(body)`. */
export function entryItem(entry, actions) {
  const bubble = (reply) => replyBubble(reply, actions.send);
  if (entry.notice) return make("li.notice", divider(entry.notice));
  if (entry.reply) return make("li.unasked", bubble(entry.reply));
  const { parse, effects, replies } = entry.turn;
  const text = parse.text ? worded("span", parse.text) : make("i", "no speech");
  const said = button(verdict(entry).isHeld ? ".said.held" : ".said", () => actions.select(entry, item), text);
  const hasExpired = entry.followsTurn && startsSession(entry);
  const item = make(
    "li",
    hasExpired && divider("New session: the last one expired, with any question that was open"),
    said,
    effects.map(effectLine),
    replies.map(bubble),
  );
  return item;
}

function startsSession({ events }) {
  const [, first, ...rest] = events;
  // Ahead of a stop, a session starts without its action.
  const isPlain = first?.event === "session_started" && rest.some(({ event }) => event === "user");
  return isPlain || first?.name === "action_session_start";
}

function replyBubble(reply, send) {
  // An image stays an address: the page fetches nothing from elsewhere.
  const extras = ["image", "attachment", "custom", "elements"].filter((kind) => reply[kind] && reply[kind].length !== 0);
  return make(
    "div.reply",
    worded("p", reply.text),
    extras.map((kind) => make("code", `${kind}: ${JSON.stringify(reply[kind])}`)),
    [...reply.buttons, ...(reply.quick_replies ?? [])].map(({ title, payload }) => button("", () => send({ text: payload ?? title }), title)),
  );
}
