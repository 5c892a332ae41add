const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };

export const read = (name, fields) => call(`/api/${name}?${new URLSearchParams(fields)}`, {});

export const write = (name, fields) => call(`/api/${name}`, { method: "POST", body: JSON.stringify(fields) });

/** Calls `changed` at once and whenever memory has, and returns when the server is gone. It runs while this listens. */
export async function watch(changed) {
  const response = await fetch("/api/changes", { headers });
  if (!response.ok) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let known, unread = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (unread + chunk.value).split("\n\n");
    unread = lines.pop();
    const stamp = lines.at(-1) ?? known;
    if (stamp !== known) changed();
    known = stamp;
  }
}

async function call(url, options) {
  const response = await fetch(url, { headers, ...options }).catch(() => {
    throw new Error("The viewer does not answer. Run `carpeos ui` again.");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}
