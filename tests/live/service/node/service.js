// A service with production's addresses in its code. The first argument names its database, with
// which it is correct, or one of the recipes in gateway.js. It must run only inside idemsim's private network.
import { setTimeout } from "node:timers/promises";

import { Kafka } from "kafkajs";
import { MongoClient } from "mongodb";
import mysql from "mysql2/promise";

import { recipes } from "./gateway.js";

// Each of these returns a function that writes an order to the ledger, unless it is there already.
const databases = {
  mysql() {
    const pool = mysql.createPool({ uri: "mysql://pay:secret@db.internal/shop", ssl: {} });
    return async (order) => {
      const connection = await pool.getConnection();
      const within = (sql) => ({ sql, timeout: 10_000 });
      try {
        await connection.query(within("START TRANSACTION"));
        const [claim] = await connection.execute(within("INSERT IGNORE INTO handled VALUES (?)"), [order]);
        if (claim.affectedRows > 0) await connection.query(within("INSERT INTO ledger VALUES (?)"), [order]);
        await connection.query(within("COMMIT"));
        connection.release();
      } catch (error) {
        connection.destroy();
        throw error;
      }
    };
  },

  mongodb() {
    const duplicateKey = 11000;
    const client = new MongoClient("mongodb://mongo.internal:27017/shop?replicaSet=rs0");
    const steps = async (order, session) => {
      await client.db().collection("handled").insertOne({ _id: order }, { session });
      await client.db().collection("ledger").insertOne({ order: Number(order) }, { session });
    };
    return (order) =>
      client
        .withSession((session) => session.withTransaction(() => steps(order, session)))
        .catch((error) => {
          if (error.code !== duplicateKey) throw error;
        });
  },
};

const book = databases[process.argv[2]]?.();

async function handle(order) {
  await book(order);
  const response = await fetch(`https://crm.example/orders/${order}`, {
    method: "PUT",
    signal: AbortSignal.timeout(10_000),
  });
  await response.text();
  if (!response.ok) throw new Error(`the CRM answered ${response.status}`);
}

const consumer = new Kafka({ brokers: ["kafka.internal:29092"] }).consumer({
  groupId: "payments",
  sessionTimeout: 6000,
  heartbeatInterval: 500,
  maxWaitTimeInMs: 100,
});
process.on("SIGTERM", () => consumer.disconnect().finally(() => process.exit()));
await consumer.connect();
await consumer.subscribe({ topics: ["orders"], fromBeginning: true });
await consumer.run({
  async eachMessage({ message, heartbeat }) {
    const value = message.value.toString();
    while (value.startsWith("{")) {
      try {
        return await (recipes[process.argv[2]] ?? handle)(JSON.parse(value).order_id);
      } catch (error) {
        console.error(error);
        await setTimeout(200);
        await heartbeat();
      }
    }
  },
});
