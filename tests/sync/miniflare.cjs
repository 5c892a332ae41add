// Serves the Worker on loopback, and prints its address once the schema is in.
const { readFileSync } = require("node:fs");
const { Miniflare } = require("miniflare");

async function serve(options, schemaFile) {
  const miniflare = new Miniflare({ ...JSON.parse(options), modules: true, cf: false, host: "127.0.0.1", port: 0 });
  const database = await miniflare.getD1Database("DB");
  const statements = readFileSync(schemaFile, "utf8").split(";");
  await database.batch(statements.filter((each) => each.trim()).map((each) => database.prepare(each)));
  console.log(String(await miniflare.ready));
}

serve(...process.argv.slice(2));
