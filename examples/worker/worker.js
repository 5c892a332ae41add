// A CarpeOS sync remote: named blobs in R2, listed from D1. It never holds a key, so it can read none of them.

const ROUTE = "/v1/objects";
const NAME = /^[\w.-]+(\/[\w.-]+)*$/;
const MAX_NAME_LENGTH = 512;
const MAX_PAGE = 1000;
const DEFAULT_MAX_OBJECT_BYTES = 64 * 1024 * 1024;
const ABANDONED_MS = 60 * 60 * 1000;

class Refusal extends Error {
  constructor(status, message, headers = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export default {
  async fetch(request, env) {
    try {
      await authenticate(request, env);
      return await route(request, env);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return Response.json({ error: error.message }, { status: error.status, headers: error.headers });
    }
  },
};

async function authenticate(request, env) {
  const wanted = (env.TOKEN_SHA256 ?? "").trim().toLowerCase();
  if (!/^[0-9a-f]{64}$/.test(wanted)) throw new Refusal(403, "The secret TOKEN_SHA256 is not set.");
  const token = /^Bearer (\S+)$/i.exec(request.headers.get("Authorization") ?? "")?.[1];
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(token ?? ""));
  const wantedBytes = Uint8Array.from(wanted.match(/../g), (pair) => parseInt(pair, 16));
  if (!token || !crypto.subtle.timingSafeEqual(digest, wantedBytes)) {
    throw new Refusal(401, "The token is missing or wrong.", { "WWW-Authenticate": "Bearer" });
  }
}

function route(request, env) {
  const url = new URL(request.url);
  if (url.pathname === ROUTE && request.method === "GET") return list(url.searchParams, env);
  if (!url.pathname.startsWith(`${ROUTE}/`)) throw new Refusal(404, "There is no such route.");
  const name = url.pathname.slice(ROUTE.length + 1);
  if (name.length > MAX_NAME_LENGTH || !NAME.test(name)) throw new Refusal(400, "That is not an object's name.");
  if (request.method === "GET") return get(name, env);
  if (request.method === "PUT") return put(name, request, env);
  if (request.method === "DELETE") return remove(name, env);
  throw new Refusal(405, "Use GET, PUT or DELETE.", { Allow: "GET, PUT, DELETE" });
}

async function list(query, env) {
  const prefix = query.get("prefix") ?? "";
  const limit = Math.min(Math.max(parseInt(query.get("limit"), 10) || MAX_PAGE, 1), MAX_PAGE);
  // DEL sorts after every character of a name, which makes the prefix a range that the index serves.
  const { results } = await env.DB.prepare(
    "SELECT name FROM objects WHERE is_stored AND name > ? AND name >= ? AND name < ? ORDER BY name LIMIT ?",
  )
    .bind(query.get("after") ?? "", prefix, `${prefix}\x7f`, limit + 1)
    .all();
  return Response.json({ names: results.slice(0, limit).map((row) => row.name), more: results.length > limit });
}

async function get(name, env) {
  const object = await env.BLOBS.get(name);
  if (object === null) throw new Refusal(404, "There is no such object.");
  return new Response(object.body, {
    headers: { "Content-Type": "application/octet-stream", "Cache-Control": "no-store" },
  });
}

// The row comes before the blob and goes after it, so no failure leaves a blob that erasure cannot find.
async function put(name, request, env) {
  const stated = request.headers.get("Content-Length");
  if (stated === null) throw new Refusal(411, "Content-Length is required.");
  const size = Number(stated);
  const limit = Number(env.MAX_OBJECT_BYTES) || DEFAULT_MAX_OBJECT_BYTES;
  if (!(size <= limit)) throw new Refusal(413, `An object has at most ${limit} bytes.`);

  await env.DB.prepare(
    "INSERT INTO objects VALUES (?1, ?2, ?3, FALSE) ON CONFLICT (name) DO UPDATE SET size = ?2, changed_at = ?3",
  )
    .bind(name, size, Date.now())
    .run();
  await env.BLOBS.put(name, size ? request.body : "");
  await env.DB.prepare("REPLACE INTO objects VALUES (?, ?, ?, TRUE)").bind(name, size, Date.now()).run();
  await sweep(env);
  return new Response(null, { status: 204 });
}

async function remove(name, env) {
  await env.DB.prepare("UPDATE objects SET is_stored = FALSE WHERE name = ?").bind(name).run();
  await env.BLOBS.delete(name);
  await env.DB.prepare("DELETE FROM objects WHERE name = ?").bind(name).run();
  return new Response(null, { status: 204 });
}

// Removes what an interrupted upload or deletion left behind.
async function sweep(env) {
  const { results } = await env.DB.prepare("SELECT name FROM objects WHERE NOT is_stored AND changed_at < ? LIMIT 5")
    .bind(Date.now() - ABANDONED_MS)
    .all();
  for (const { name } of results) await remove(name, env);
}
