const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };

export const read = (name, fields) => call(`/api/${name}?${new URLSearchParams(fields)}`, {});

export const write = (name, fields) => call(`/api/${name}`, { method: "POST", body: JSON.stringify(fields) });

/**
 * Calls `changed` whenever memory may have, and returns when the server is gone. It runs while a tab listens.
 * A browser allows six connections to one server, so one tab listens for all, and another takes over when it closes.
 */
export async function watch(changed) {
  const tabs = new BroadcastChannel("changes");
  let known;
  const hear = (stamp) => {
    if (stamp !== known) changed();
    known = stamp;
  };
  const tellAll = (stamp) => {
    tabs.postMessage(stamp);
    hear(stamp);
  };
  tabs.onmessage = ({ data }) => hear(data);
  await navigator.locks.request("changes", () => listen(tellAll));
}

async function listen(tell) {
  const response = await fetch("/api/changes", { headers });
  if (!response.ok) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (unread + chunk.value).split("\n\n");
    unread = lines.pop();
    if (lines.length) tell(lines.at(-1));
  }
}

/** Its message is for the person. `status` is missing when the server did not answer. */
export class Refusal extends Error {}

async function call(url, options) {
  let response, answer;
  try {
    response = await fetch(url, { headers, ...options });
    answer = await response.json();
  } catch {
    throw new Refusal("The viewer does not answer. Run `carpeos ui` again.");
  }
  if (!response.ok) throw Object.assign(new Refusal(answer.error), { status: response.status });
  return answer;
}
