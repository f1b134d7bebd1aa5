// Makes the calls of the job on standard input with an official TypeScript client, and prints what came back.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const job = JSON.parse(readFileSync(0, "utf8"));
const load = createRequire(job.modules);
const { Client } = load(job.client);
const { StdioClientTransport } = load(job.transport);

const client = new Client({ name: "official", version: "1" }, job.options);
await client.connect(new StdioClientTransport({ command: job.command[0], args: job.command.slice(1) }));
const { tools } = await client.listTools();
const results = [];
for (const [name, given] of job.calls) results.push(await client.callTool({ name, arguments: given }));
const { resources } = await client.listResources();
const { resourceTemplates } = await client.listResourceTemplates();
const { contents } = await client.readResource({ uri: resources.find(({ name }) => name === "Atlas").uri });
const revision = client.getNegotiatedProtocolVersion?.() ?? null;
await client.close();
console.log(JSON.stringify({ revision, tools, results, resourceTemplates, contents }));
