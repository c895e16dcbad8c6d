// plugin_driver.mjs PLUGIN TUI: plays the calls on stdin into the OpenCode plugin, and prints what became of each.
import { readFileSync } from "node:fs";

const [plugin, tui] = process.argv.slice(2);
const toasts = [];
const clients = {
  working: { tui: { showToast: async ({ body }) => toasts.push(body.message) } },
  missing: {},
  throwing: { tui: { showToast: () => JSON.parse("") } },
  rejecting: { tui: { showToast: () => Promise.reject(new Error("no TUI")) } },
  hanging: { tui: { showToast: () => new Promise(() => {}) } },
};
const hooks = await (await import(plugin)).default.server({ client: clients[tui], directory: process.cwd() });
const outputs = [];
for (const [name, input, output] of JSON.parse(readFileSync(0, "utf8"))) {
  const outcome = hooks[name]?.(input, output) ?? Promise.resolve();
  outputs.push(await outcome.then(() => output).catch((error) => ({ thrown: error.message })));
}
await hooks.dispose();
console.log(JSON.stringify({ outputs, toasts }));
