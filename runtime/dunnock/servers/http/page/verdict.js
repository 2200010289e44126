// One plain sentence on what became of a message.

import { percent } from "./dom.js";

/** Each `Reason` of records.py, but for `unsure` and `needs_yes`, which are worded below. */
export const REASONS = {
  unheard: "the sound does not support the transcript",
  misheard: "the transcript is uncertain, so the assistant asks what was meant",
  overheard: "it was not addressed to the assistant",
  too_long: "the message is too long to be read",
  negated: "the command is negated",
  opposite: "it says the opposite of the command that it resembles",
  cancelling: "it calls off the command that it names",
  stop_word: "it has a word for stop",
  fragment: "it is only a fragment of a command",
  reported: "it reports what someone else said",
  statement: "it states something, and asks for nothing",
  question: "it asks about the command, and does not give it",
  condition: "the command has a condition",
  later: "the command is for a later time",
  exception: "the command has an exception",
  unknown_name: "it names something that the assistant does not know",
  ambiguous: "a name fits several values",
  maybe_urgent: "it may be a cry for help, so the assistant asks",
  not_plain: "the yes is not a plain one",
  nothing_asked: "no question that takes a yes is open",
  withdrawn: "it withdraws what was under way",
  refused: "an action or an effect handler failed or refused",
  no_receiver: "nothing is there to receive the effect",
};

function whyUnsure([best, second], { threshold, ambiguity_threshold }) {
  if (!best?.confidence) return "there is nothing in it that the model can read";
  if (best.confidence < threshold) return "no intent is likely enough";
  const isClose = second && best.confidence - second.confidence < ambiguity_threshold;
  if (isClose) return `${second.name} is within ${percent(ambiguity_threshold)} of the best intent`;
  return "it is no clear command here";
}

function obstacle({ turn: { parse, replies }, decisions, seconds, judging }) {
  if (!("dialogue" in seconds)) return "a stop overtook it";
  if (parse.reason === "needs_yes") return null;
  if (parse.reason === "unsure" && parse.overridden_by) return "it is no clear command";
  if (parse.reason === "unsure") return whyUnsure(parse.intent_ranking, judging);
  if (parse.reason) return REASONS[parse.reason] ?? "it was held back";
  if (parse.intent.name === "out_of_scope") return "it is outside what the assistant can do";
  if (decisions[0]?.policy === "fallback") return "no rule, story or learned policy knows what follows it here";
  if (replies.some(({ text }) => judging.apologies.includes(text))) return "its action made nothing of it here";
  return null;
}

function reading({ intent, intent_ranking: [best], retrieval_intent, overridden_by }, { threshold }) {
  const model = best
    ? `the best intent is ${best.name} at ${percent(best.confidence)}, and the threshold is ${percent(threshold)}`
    : "no intent was ranked";
  return overridden_by ? `${model}, but ${overridden_by} made it ${retrieval_intent ?? intent.name}` : model;
}

function acceptance({ intent, reason }) {
  if (reason === "needs_yes") return "Accepted, and waiting for a yes (needs_yes)";
  return intent.name === "nlu_fallback" ? "Taken by its words, as an answer or a stop" : "Accepted";
}

function refusal({ turn: { parse, effects }, decisions }, why) {
  const hasSeveral = parse.frames.length + parse.doubted.length > 1;
  const isPartial = effects.length > 0 || (hasSeveral && decisions.length > 0);
  return `Not ${isPartial ? "all " : ""}carried out, because ${why}${parse.reason ? ` (${parse.reason})` : ""}`;
}

export function verdict(trace) {
  const why = obstacle(trace);
  const outcome = why ? refusal(trace, why) : acceptance(trace.turn.parse);
  return { isHeld: Boolean(why), text: `${outcome}; ${reading(trace.turn.parse, trace.judging)}.` };
}
