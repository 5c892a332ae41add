// The page's views. Each has lists to choose from, and words for when one is empty.

import { h } from "./dom.js";
import { KINDS, prose } from "./words.js";

const PARTS = {
  ...Object.fromEntries(Object.entries(KINDS).map(([kind, name]) => [kind, `${name}s`])),
  pinned: "Pinned",
  everywhere: "For all projects",
  limited: "For a folder or branch",
  ending: "With an end",
};

export const VIEWS = {
  force: {
    title: "In force",
    about: "What your agents can rely on now.",
    count: (overview) => overview.in_force,
    lists: (overview) => [
      { label: "All", list: "force" },
      ...Object.entries(PARTS)
        .map(([part, label]) => ({ label, list: "force", part, count: overview.parts[part] }))
        .filter(({ count }) => count),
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
      { label: "Retracted", list: "retracted" },
      { label: "Expired", list: "expired" },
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
  sessions: {
    opens: "Work",
    title: "Sessions",
    about: "What you and your agents did, and where each session stopped.",
    lists: () => [{ list: "sessions" }],
  },
  lessons: {
    title: "Lessons",
    about: "Errors that an assistant met, and what it did about them. All are unverified.",
    lists: () => [
      { label: "Standing", list: "lessons" },
      { label: "Retracted", list: "lessons", part: "retracted" },
    ],
  },
  guard: {
    opens: "Repository",
    title: "Guard",
    about: "The rules that stop a command or an edit, and what they have stopped.",
    lists: () => [{ list: "guard" }],
  },
  check: {
    title: "Check",
    about: "Memories that the repository has outgrown.",
    lists: () => [
      { label: "Problems", list: "check" },
      { label: "Rule files", list: "files", about: "The lines of the rule files that you follow." },
    ],
  },
};

export const SEARCH = {
  title: "Search",
  about: "By words and by meaning, including what is held, past or rejected.",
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
  turns: ["No turn matches", "Try other words, or all projects."],
  retracted: ["Nothing was retracted", "What you take back stays here, and can be restored."],
  expired: ["Nothing has expired", "A memory with an end date comes here after its last day."],
  sessions: ["No sessions here yet", "`carpeos import` reads those that you have already had."],
  lessons: ["No lessons here", "When an assistant meets an error and gets past it, the fix is kept for next time."],
  guard: ["No rule here names a command or a path", "`carpeos guard ID --command GLOB` says what a rule is about."],
  check: ["No problems found", "A memory shows here when it contradicts a rule file, or names a file that is gone."],
  files: ["No rule file is followed", "`carpeos import CLAUDE.md` tells its lines to all your agents."],
  no_room: ["The next session is told nothing", "No memory fits in the setting `brief_characters`."],
  nothing_in_force: ["The next session is told nothing", "Nothing is in force in this project yet."],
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
    h(
      "ol.steps",
      steps.map(([command, effect]) => h("li", effect, h("code", command))),
    ),
    h("p", "This page fills by itself."),
  );
}
