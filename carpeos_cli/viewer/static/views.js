// The page's views. Each has lists to choose from, and words for when one is empty.

import { h } from "./dom.js";
import { KINDS, prose } from "./words.js";

export const inForce = (overview) => Object.values(overview.kinds).reduce((sum, count) => sum + count, 0);

export const VIEWS = {
  force: {
    title: "In force",
    about: "What your agents can rely on now.",
    count: inForce,
    lists: (overview) => [
      { label: "All", list: "force" },
      ...Object.keys(KINDS)
        .filter((kind) => overview.kinds[kind])
        .map((kind) => ({ label: `${KINDS[kind]}s`, list: "force", kind, count: overview.kinds[kind] })),
    ],
  },
  review: {
    title: "Review",
    about: "What CarpeOS was unsure of, and what it took for a change of mind.",
    count: (overview) => overview.waiting,
    lists: (overview) => [
      { label: "Waiting", list: "review", count: overview.waiting },
      { label: "Reversals", list: "outdated", count: overview.reversals },
      { label: "Rejected", list: "rejected" },
    ],
  },
  timeline: {
    title: "Timeline",
    about: "What was settled when, and what you reversed.",
    lists: () => [{ list: "timeline" }],
  },
  brief: {
    title: "Next session",
    about: "Word for word what an agent is told when it starts here.",
    lists: () => [{ list: "brief" }],
  },
};

export const SEARCH = {
  title: "Search",
  about: "By words and by meaning, including what is held or past.",
  lists: () => [
    { label: "Memories", list: "search" },
    { label: "Raw turns", list: "turns" },
  ],
};

const EMPTY = {
  force: ["Nothing is in force here", "Choose another project, or look under Review for what is held."],
  review: ["Nothing waits for you", "What CarpeOS is unsure of is held here, and no agent is told of it."],
  outdated: ["No reversals", "When you say otherwise later, the pair shows here, and you can keep both."],
  rejected: ["Nothing was rejected", "What you reject stays here, in case you change your mind."],
  timeline: ["No history here yet", "Choose another project, or settle something with your agent."],
  search: ["No memory matches", "Try the raw turns, or all projects."],
  turns: ["No turn matches", "Raw turns are found by whole words."],
  brief: ["The next session is told nothing", "Nothing is in force in this project yet."],
  paused: ["CarpeOS is paused", "Sessions are told nothing until you run `carpeos resume`."],
  excluded: ["This folder is excluded", "Sessions here are told nothing, and nothing that is said in them is kept."],
  briefs: ["Choose a project", "Each project's sessions are told their own memories."],
};

export const emptyState = (list) => h("div.empty", h("h2", EMPTY[list][0]), h("p", prose(EMPTY[list][1])));

export function welcome() {
  const steps = [
    ["carpeos import", "Read the sessions that you have already had."],
    ["carpeos setup run --apply", "Capture new ones as you work."],
    ['carpeos remember "Prices are stored in cents."', "Or state something yourself."],
  ];
  return h(
    "div.empty",
    h("h2", "Nothing is remembered yet"),
    h("p", "CarpeOS keeps the decisions, rules and preferences that you tell your coding agents, in your own words."),
    h("ol.steps", steps.map(([command, effect]) => h("li", effect, h("code", command)))),
    h("p", "This page fills by itself."),
  );
}
