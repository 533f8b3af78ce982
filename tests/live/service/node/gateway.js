// Three ways to charge through a gateway, each with a bug that takes hours to show.
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout } from "node:timers/promises";

async function claim(order) {
  const redis = connect(6379, "cache.internal");
  const words = ["SET", `paid:${order}`, "1", "NX", "EX", "86400"];
  redis.write(`*6\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`);
  try {
    const [reply] = await once(redis, "data", { signal: AbortSignal.timeout(5000) });
    return reply.toString() === "+OK\r\n";
  } finally {
    redis.destroy();
  }
}

async function charge(order, headers = { "Idempotency-Key": order }) {
  const response = await fetch("https://pay.example/v1/charges", {
    method: "POST",
    headers,
    body: `order=${order}`,
    signal: AbortSignal.timeout(10_000),
  });
  await response.text();
  if (!response.ok && response.status !== 402) throw new Error(`the gateway answered ${response.status}`);
}

const firstFailures = new Map();

export const recipes = {
  // The key that marks an order as charged is gone after a day.
  async setnx(order) {
    if (await claim(order)) await charge(order, {});
  },
  // The gateway forgets its keys after a day.
  keyed: (order) => charge(order),
  // After two hours of failures, the order is dropped.
  async gives_up(order) {
    try {
      await charge(order);
    } catch (error) {
      if (!firstFailures.has(order)) firstFailures.set(order, Date.now());
      await setTimeout(1000);
      if (Date.now() - firstFailures.get(order) < 7_200_000) throw error;
    }
  },
};
