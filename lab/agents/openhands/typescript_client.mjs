// Attaches the released TypeScript client to a conversation.
//
//     typescript_client.mjs FOLDER URL CONVERSATION
//
// FOLDER holds its node_modules. This speaks the lines that peers/clients/consumer.py describes, and ends when its
// input does.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [folder, host, conversationId] = process.argv.slice(2);
const tell = (news) => process.stdout.write(JSON.stringify(news) + "\n");
const load = (file) => import(pathToFileURL(`${folder}/node_modules/@openhands/typescript-client/dist/${file}`));
const orders = createInterface({ input: process.stdin }).on("close", () => process.exit(0));
console.log = console.info = console.debug = console.error;

// Newer clients look for a global WebSocket, and older ones for a browser's.
globalThis.WebSocket = createRequire(`${folder}/`)("ws");
globalThis.window = { WebSocket: globalThis.WebSocket };
const { RemoteConversation, RemoteWorkspace } = await load("index.js");
const { ConversationClient } = await load("clients.js");

const told = new Set();
function hold(events) {
  const held = events.map((event) => event.id).filter((id) => id && !told.has(id));
  held.forEach((id) => told.add(id));
  if (held.length) tell({ held });
}

// The client reconnects by itself, and leaves it to its application to fetch what was missed. Each connection begins
// with a snapshot, so that is when to ask.
let attached = false;
async function onEvent(event) {
  if (event.kind === "StreamingDeltaEvent") return;
  if (event.key !== "full_state") return hold([event]);
  hold(await conversation.state.events.getEvents().catch(() => []));
  if (!attached) tell({ attached: (attached = true) });
}

const workspace = new RemoteWorkspace({ host, workingDir: "." });
const options = { conversationId, callback: onEvent, onError: console.error };
const conversation = new RemoteConversation({}, workspace, options);
const operations = {
  queue: (text) => conversation.sendMessage(text),
  run: () => conversation.run(),
  approve: () => conversation.sendConfirmationResponse(true),
  reject: () => conversation.sendConfirmationResponse(false),
  pause: () => conversation.pause(),
  interrupt: () => new ConversationClient({ host }).interruptConversation(conversationId),
};

orders.on("line", (line) => {
  const { id, op, text } = JSON.parse(line);
  operations[op](text).then(
    () => tell({ done: id }),
    (error) => tell({ done: id, error: String(error), status: error.status ?? null }),
  );
});
try {
  await conversation.start();
  await conversation.startWebSocketClient();
} catch (error) {
  tell({ failed: String(error) });
}
