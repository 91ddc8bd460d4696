// A refund agent on Vercel's AI SDK, for `useChat`, which keeps the messages. RECIPE=1 turns on the recipe.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { openai } from "@ai-sdk/openai";
import { convertToModelMessages, pipeUIMessageStreamToResponse, stepCountIs, streamText, tool, toUIMessageStream } from "ai";
import { z } from "zod";

const RECIPE = Boolean(process.env.RECIPE);

async function pay(refund, { abortSignal }) {
  const headers = { "Content-Type": "application/json", ...(RECIPE && { "Idempotency-Key": `refund-${refund.order}` }) };
  const request = { method: "POST", headers, body: JSON.stringify(refund), signal: abortSignal };
  const answer = await fetch(`${process.env.PAYMENTS_URL}/refunds`, request);
  if (!answer.ok) throw new Error(`Payments answered ${answer.status}`);
  return answer.json();
}

const inputSchema = z.object({ order: z.string(), amount: z.number() });
const tools = {
  issue_refund: tool({ description: "Refund a small amount.", inputSchema, execute: pay }),
  issue_large_refund: tool({ description: "Refund a large amount. A person must approve it.", inputSchema, execute: pay }),
};

// The recipe: give each call that an earlier turn left open a result which says that its outcome is unknown.
function closeOpenCalls(messages) {
  const isOpen = (part) => ["input-available", "approval-requested", "approval-responded"].includes(part.state);
  const closed = ({ approval, ...part }) => ({ ...part, state: "output-error", errorText: "The outcome is unknown." });
  const close = (message) => ({ ...message, parts: message.parts.map((part) => (isOpen(part) ? closed(part) : part)) });
  return [...messages.slice(0, -1).map(close), messages.at(-1)];
}

createServer(async (request, response) => {
  const { messages } = await json(request);
  const stop = new AbortController();
  response.on("close", () => stop.abort());
  const result = streamText({
    model: openai("gpt-4o-mini"),
    messages: await convertToModelMessages(RECIPE ? closeOpenCalls(messages) : messages),
    tools,
    toolApproval: { issue_large_refund: "user-approval" },
    stopWhen: stepCountIs(8),
    abortSignal: stop.signal,
  });
  pipeUIMessageStreamToResponse({ response, stream: toUIMessageStream({ stream: result.stream, originalMessages: messages }) });
}).listen(process.env.PORT, "127.0.0.1");
