// One turn, stage by stage.

import { button, byId, make, percent, worded } from "./dom.js";
import { verdict } from "./verdict.js";

const SHOWN_INTENTS = 5;
const SHOWN_STEPS = 8;
const LEARNED = ["TEDPolicy", "REDPPolicy", "LSTMPolicy"];
const STAGES = {
  speech: "Speech to text",
  understanding: "Understanding",
  dialogue: "Dialogue",
};

const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const none = (text) => make("p.hint", text);
const card = (id, title, ...content) =>
  Object.assign(make("article", make("h2", title), ...content), { id });

function bar(label, fraction, figure, isStrong) {
  const fill = make("span");
  fill.style.width = percent(fraction);
  const name = Object.assign(make("span.name", label), { title: label });
  return make(isStrong ? "div.bar.strong" : "div.bar", name, make("span.track", fill), make("span.figure", figure));
}

function table(rows) {
  return make("table", rows.map((cells) => make("tr", cells.map((cell) => make("td", cell)))));
}

export function effectLine({ name, data }) {
  const values = Object.entries(data).map(([key, value]) => `${key}: ${shown(value)}`);
  return make("p.effect", make("b", name), " ", values.join(", "));
}

export function showWelcome() {
  byId("details").replaceChildren(
    make(
      "div.welcome",
      make("h2", "See why the assistant answers as it does"),
      make("p", "Type, speak, or drop a recording here. Each turn shows what was understood, which policy chose each action, and how long each stage took."),
      none("Turns here are real: their actions run and their effects reach the robot."),
    ),
  );
}

export function showDetails(trace, onCorrect) {
  const { parse, slots } = trace.turn;
  const title = "speech" in trace.seconds ? "Transcript" : "Message";
  const { isHeld, text } = verdict(trace);
  const correction = trace.events[0]?.correction;
  byId("details").replaceChildren(
    card(
      "sentence",
      title,
      sentence(parse),
      button("", onCorrect, "Correct…"),
      make(isHeld ? "p.verdict.rejected" : "p.verdict", text),
      correction && make("p.verdict", `Corrected to ${correction.intent}, which a test story will expect.`),
    ),
    make(
      "div.column",
      card("ranking", "Intent ranking", ranking(parse, isHeld)),
      card("frames", "Frames", frames(parse)),
      card("entities", "Entities", entities(parse)),
    ),
    make(
      "div.column",
      card("actions", "Actions", actions(trace)),
      card("slots", "Slots", slotValues(slots, trace.events)),
      card("timing", "Time", timing(trace.seconds)),
    ),
  );
}

// Offsets count characters, where JavaScript's strings count UTF-16 units.
const slice = (text, start, end) => [...text].slice(start, end).join("");

function sentence({ text, entities }) {
  const parts = [];
  let position = 0;
  for (const { entity, start, end } of entities) {
    if (start < position || start === end) continue; // the table has these too
    parts.push(slice(text, position, start), make("mark", slice(text, start, end), Object.assign(make("small", entity), { dir: "ltr" })));
    position = end;
  }
  return worded("p.sentence", parts, text ? slice(text, position) : make("i", "no speech"));
}

function ranking({ intent, intent_ranking, retrieval_intent, overridden_by }, isHeld) {
  const bars = intent_ranking.slice(0, SHOWN_INTENTS).map(({ name, confidence }, rank) => {
    const label = (rank === 0 && !overridden_by && retrieval_intent) || name;
    return bar(label, confidence, percent(confidence), !isHeld && name === intent.name);
  });
  return bars.length ? bars : none("The model ranked no intent.");
}

function frames({ text, frames, doubted }) {
  const all = [...frames, ...doubted];
  const rows = all.map(({ intent, negated, doubts, start, end, act, confidence }) => [
    [make("code", intent), negated && make("span.tag.negated", "negated")],
    [worded("p", slice(text, start, end)), doubts.map(({ reason }) => make("span.tag.doubt", reason))],
    [act && make("span.tag", act), " ", all.length > 1 && make("span.figure", percent(confidence))],
  ]);
  return rows.length ? table(rows) : none("No command.");
}

function entities(parse) {
  const rows = parse.entities.map(({ entity, role, group, value, candidates, extractor, additional_info }) => [
    make("code", [entity, role, group].filter(Boolean).join(" · ")),
    [worded("p", shown(value), additional_info?.unit && ` (${additional_info.unit})`), candidates.length > 0 && none(`could be ${candidates.join(" or ")}`)],
    make("span.hint", extractor),
  ]);
  return rows.length ? table(rows) : none("None found.");
}

function slotValues(slots, events) {
  const set = new Set(events.filter(({ event }) => event === "slot").map(({ name }) => name));
  const filled = Object.entries(slots).filter(([, value]) => value !== null);
  const empty = Object.keys(slots).filter((name) => slots[name] === null);
  const rows = filled.map(([name, value]) => [
    make("code", name),
    worded("p", shown(value)),
    set.has(name) && make("span.tag", "just set"),
  ]);
  if (!Object.keys(slots).length) return none("None.");
  return [rows.length > 0 && table(rows), empty.length > 0 && none(`Empty: ${empty.join(", ")}`)];
}

function actions({ decisions }) {
  const steps = decisions.map(({ action, policy, confidence, attention, runner_up }) =>
    make(
      "li",
      make(
        "div.step",
        make("code", action),
        policy && confidence < 1 && make("span.figure", percent(confidence)),
        make(LEARNED.includes(policy) ? "span.tag.learned" : "span.tag", policy ?? "no policy"),
      ),
      runner_up && make("p.hint.runner-up", "Runner-up: ", make("code", runner_up[0]), ` at ${percent(runner_up[1])}`),
      attention.length > 0 && attended(attention),
    ),
  );
  return steps.length ? make("ol.steps", steps) : none("The engine answered without a policy.");
}

// A long history shows its heaviest steps, still oldest first.
function attended(attention) {
  const heaviest = [...attention].sort((a, b) => b.weight - a.weight).slice(0, SHOWN_STEPS);
  const shownSteps = attention.filter((step) => heaviest.includes(step));
  return make(
    "div.attention",
    none("Share of attention on each earlier step, oldest first"),
    shownSteps.map(({ label, weight }) => bar(label, weight, percent(weight))),
  );
}

function timing(seconds) {
  const total = Object.values(seconds).reduce((sum, part) => sum + part, 0);
  const milliseconds = (time) => `${(1000 * time).toFixed(time < 0.01 ? 2 : time < 0.1 ? 1 : 0)} ms`;
  return [
    Object.entries(STAGES)
      .filter(([stage]) => stage in seconds)
      .map(([stage, name]) => bar(name, seconds[stage] / total, milliseconds(seconds[stage]))),
    make("div.bar.total", make("span.name", "Total"), make("span"), make("span.figure", milliseconds(total))),
  ];
}
