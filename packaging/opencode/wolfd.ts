// wolfd's OpenCode plugin. It passes chosen fields to `wolf-hook opencode` and applies the reply.
// OpenCode fails a call whose hook throws, and waits without limit for one that hangs, so nothing here may.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";

const CLIENTS: string[] = ["wolf-hook", `${homedir()}/.local/bin/wolf-hook`];
const EVENTS: string[] = ["session.created", "session.idle", "session.error", "session.deleted"];
const SHORTENED: string[] = ["bash", "read", "grep", "glob"];
/** The client keeps its own, shorter deadline. This is for one that cannot. */
const TIMEOUT_MS: number = 500 + (Number(process.env.WOLF_DEADLINE_MS) || 1000);

type Reply = { note?: string; output?: string; deny?: string; toast?: string };

function run(payload: string, clients: string[]): Promise<string> {
  const [client, ...others] = clients;
  if (!client) return Promise.resolve("");
  return new Promise((resolve) => {
    const child = execFile(client, ["opencode"], { timeout: TIMEOUT_MS, killSignal: "SIGKILL" }, (error, stdout) =>
      resolve(error?.code === "ENOENT" ? run(payload, others) : stdout),
    );
    child.stdin?.on("error", () => {}).end(payload);
  });
}

async function server({ client, directory }: PluginInput): Promise<Hooks & { dispose: () => Promise<void> }> {
  const sessions = new Set<string>();
  // OpenCode does not wait for events. Later hooks do, so that the daemon hears things in order.
  let events: Promise<unknown> = Promise.resolve();

  async function ask(name: string, session: string, fields: () => object = () => ({})): Promise<Reply> {
    try {
      await events;
      sessions.add(session);
      const payload = { hook_event_name: name, session_id: session, cwd: directory, ...fields() };
      return { ...JSON.parse(await run(JSON.stringify(payload), CLIENTS)) };
    } catch {
      return {};
    }
  }

  /** Runs a hook's body, and swallows whatever it throws. */
  function safely<Input, Output>(
    body: (input: Input, output: Output) => Promise<void>,
  ): (input: Input, output: Output) => Promise<void> {
    return (input, output) => body(input, output).catch(() => {});
  }

  return {
    event: async ({ event }) => {
      if (!EVENTS.includes(event?.type)) return;
      const about = event.properties as { sessionID?: string; info?: { id: string; parentID?: string } };
      const reply = ask(event.type, about?.sessionID ?? about?.info?.id ?? "", () => ({
        parent_id: about.info?.parentID,
      }));
      events = reply;
      reply
        .then(({ toast }) => (toast ? client.tui.showToast({ body: { message: toast, variant: "info" } }) : null))
        .catch(() => {});
    },
    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      const typed = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : []));
      const { note } = await ask("chat.message", sessionID, () => ({ prompt: typed.join("\n") }));
      const last = parts.at(-1);
      if (note && last) {
        parts.push({ id: `${last.id}w`, sessionID, messageID: message.id, type: "text", text: note, synthetic: true });
      }
    }),
    "tool.execute.before": async (input, output) => {
      const call = () => ({ tool_name: input.tool, tool_use_id: input.callID, tool_input: output.args });
      const { deny } = await ask("tool.execute.before", input?.sessionID, call);
      if (deny) throw new Error(deny);
    },
    "tool.execute.after": safely(async ({ tool, sessionID, callID, args }, result) => {
      const { note, output } = await ask("tool.execute.after", sessionID, () => ({
        tool_name: tool,
        tool_use_id: callID,
        tool_input: args,
        output: SHORTENED.includes(tool) ? result.output : undefined,
        exit: result.metadata?.exit,
        output_path: result.metadata?.outputPath,
        file_text: result.metadata?.display?.text,
      }));
      if (output) result.output = output;
      if (note) result.output = `${result.output ?? ""}\n\n${note}`;
    }),
    "experimental.session.compacting": safely(async ({ sessionID }) => {
      await ask("experimental.session.compacting", sessionID);
    }),
    "experimental.text.complete": safely(async ({ sessionID }, written) => {
      const { note } = await ask("experimental.text.complete", sessionID);
      if (note) written.text += `\n\n${note}`;
    }),
    dispose: async () => {
      await events;
      await Promise.all([...sessions].map((session) => ask("dispose", session)));
    },
  };
}

export default { id: "wolfd", server };

// wolfd:HASH
