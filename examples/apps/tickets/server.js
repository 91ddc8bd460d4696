/**
 * A support agent that opens a helpdesk ticket for an order. Start it, as one process, with `node server.js`.
 *
 *   POST /chat   {conversation, message}  lines of JSON: {type: "text", text}..., then one whose type is
 *                                         "done", "cancelled" or "error". A conversation's turns wait for each other.
 *   POST /cancel {conversation}           {cancelled: boolean}, once the conversation's turns have stopped
 *   GET  /health
 *
 * Reads OPENAI_API_KEY, OPENAI_BASE_URL, HELPDESK_URL, DATA_DIR (default: conversations) and PORT (default: 3000).
 */
import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import path from "node:path";
import express from "express";
import OpenAI from "openai";

const { HELPDESK_URL, DATA_DIR = "conversations", PORT = 3000 } = process.env;
if (!HELPDESK_URL) throw new Error("HELPDESK_URL is not set");
const MAX_STEPS = 8;
const TURN_TIMEOUT_MS = 120_000;
const SYSTEM = { role: "system", content: "You are a support agent. Open a ticket when an order has a problem." };
const UNKNOWN = "The outcome is unknown: the ticket may or may not exist. Asking again for the same order is safe.";
const TOOL = {
  name: "create_ticket",
  description: "Open the helpdesk ticket for an order. An order has at most one.",
  parameters: {
    type: "object",
    properties: { order_id: { type: "string", pattern: "^ORD-\\d+$" }, summary: { type: "string" } },
    required: ["order_id", "summary"],
  },
};
const openai = new OpenAI({ timeout: 60_000 });
const turns = new Map(); // conversation -> { controller, finished, previous } of its latest turn

async function runTool({ name, arguments: json }) {
  let order_id, summary;
  try {
    ({ order_id, summary } = JSON.parse(json));
  } catch {
    return "Invalid call: the arguments are not a JSON object.";
  }
  if (name !== TOOL.name || typeof order_id !== "string" || !/^ORD-\d+$/.test(order_id) || typeof summary !== "string")
    return "Invalid call: create_ticket takes an order_id such as ORD-12 and a summary.";
  try {
    // A cancel waits for this request: aborting it would lose the answer without undoing the ticket.
    const response = await fetch(`${HELPDESK_URL}/tickets`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "Idempotency-Key": `ticket-${order_id}` },
      body: JSON.stringify({ order_id, summary }),
      signal: AbortSignal.timeout(20_000),
    });
    const body = await response.text();
    if (response.status >= 500 || [408, 409].includes(response.status)) return UNKNOWN;
    return response.ok ? `Ticket opened: ${body}` : `The helpdesk answered HTTP ${response.status}: ${body}`;
  } catch {
    return UNKNOWN;
  }
}

async function runTurn(conversation, text, signal, emit) {
  const file = path.join(DATA_DIR, `${createHash("sha256").update(conversation).digest("hex")}.json`);
  const messages = await readFile(file, "utf8").then(JSON.parse, (e) => (e.code === "ENOENT" ? [] : Promise.reject(e)));
  const save = async (...added) => {
    messages.push(...added);
    await writeFile(`${file}.tmp`, JSON.stringify(messages), { flush: true });
    await rename(`${file}.tmp`, file);
  };
  await save({ role: "user", content: text });
  for (let step = 0; step < MAX_STEPS; step++) {
    signal.throwIfAborted();
    const stream = openai.chat.completions.stream(
      { model: "gpt-4o-mini", messages: [SYSTEM, ...messages], tools: [{ type: "function", function: TOOL }] },
      { signal },
    );
    stream.on("content", (delta) => emit({ type: "text", text: delta }));
    const { message, finish_reason } = (await stream.finalChatCompletion()).choices[0];
    signal.throwIfAborted();
    if (!["stop", "tool_calls"].includes(finish_reason) || !(message.content || message.tool_calls?.length))
      throw new Error(`The model's reply is incomplete (${finish_reason}).`);
    if (!message.tool_calls?.length) return save({ role: "assistant", content: message.content });

    const used = new Set(messages.map((m) => m.tool_call_id));
    const calls = message.tool_calls.map(({ id, function: { name, arguments: json } }) => {
      if (used.has(id)) id = `call_${randomUUID().slice(-12)}`;
      used.add(id);
      return { id, type: "function", function: { name, arguments: json } };
    });
    // Each call is saved with the result that is true if the process dies while it runs.
    const results = calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: UNKNOWN }));
    await save({ role: "assistant", content: message.content, tool_calls: calls }, ...results);
    for (const [i, call] of calls.entries()) {
      results[i].content = signal.aborted ? "Not run: the turn was stopped first." : await runTool(call.function);
      await save();
    }
  }
  throw new Error(`No answer after ${MAX_STEPS} steps.`);
}

const app = express().use(express.json());
app.get("/health", (req, res) => res.json({ ok: true }));

app.post("/chat", (req, res) => {
  const { conversation, message } = req.body ?? {};
  if (![conversation, message].every((value) => typeof value === "string" && value))
    return res.status(400).json({ error: "conversation and message must be non-empty strings" });
  const controller = new AbortController();
  const emit = (event) => res.write(`${JSON.stringify(event)}\n`);
  res.on("close", () => controller.abort("cancelled"));
  res.type("application/x-ndjson").flushHeaders();
  const turn = { controller, previous: turns.get(conversation) };
  turns.set(conversation, turn);
  turn.finished = (async () => {
    await turn.previous?.finished;
    turn.previous = undefined;
    const timer = setTimeout(() => controller.abort("timeout"), TURN_TIMEOUT_MS);
    try {
      await runTurn(conversation, message, controller.signal, emit);
      emit({ type: "done" });
    } catch (error) {
      const { reason } = controller.signal;
      emit(reason === "cancelled" ? { type: "cancelled" } : { type: "error", message: reason ?? error.message });
    }
    clearTimeout(timer);
    if (turns.get(conversation) === turn) turns.delete(conversation);
    res.end();
  })();
});

app.post("/cancel", async (req, res) => {
  const latest = turns.get(req.body?.conversation);
  for (let turn = latest; turn; turn = turn.previous) turn.controller.abort("cancelled");
  await latest?.finished;
  res.json({ cancelled: Boolean(latest) });
});

await mkdir(DATA_DIR, { recursive: true });
app.listen(PORT, "127.0.0.1", (error) => {
  if (error) throw error;
});
