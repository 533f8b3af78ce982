// The text of the lessons. No figure is written here: each is filled in from a run.
#include "studies/lessons/lessons.hpp"

namespace idemsim::studies {

// NOLINTNEXTLINE(readability-function-size): one table of text.
std::span<const Lesson> lessons() {
  using enum Prediction;
  constexpr std::string_view crash_before_commit =
      R"(script=[{"when":{"before":"db-commit"},"do":"crash"}])";
  static const std::vector<Lesson> all{
      {"At least once",
       "Kafka remembers one number for each partition: the committed offset. The next consumer to "
       "own the partition starts from that offset. A consumer charges first and commits the offset "
       "afterwards, and no transaction covers both steps.",
       {{"A consumer with no deduplication charges the card, and its process dies before it "
         "commits the offset. "
         "Then it restarts. What happens?",
         "crash-after-charge",
         {"strategy=none"},
         twice,
         "The offset was never committed, so Kafka did not know that the record had been handled. "
         "When the dead consumer's session timed out after {session}, Kafka delivered the record "
         "again. The result is {charges}, and the customer paid {overcharged} too much. This is "
         "what at-least-once delivery means.",
         {"CHARGES", "dies", "session timed out", "receives", "AGAIN"}},
        {"Now the consumer commits the offset first, and dies just before the charge. "
         "What happens?",
         "crash-before-charge",
         {"strategy=none", "client.kind=java", "client.commit=before-processing"},
         lost,
         "The committed offset says that the record is done, so no consumer reads it again. "
         "{uncollected} is never collected, and because the lag is {lag}, no alert fires. Swapping "
         "the two steps only turns a double charge into a lost order.",
         {"commits offset", "dies"}}}},
      {"A plain scale-out",
       "When a consumer joins, the group rebalances and partitions move between consumers. Double "
       "charges are often blamed on that.",
       {{"With Spring's default settings, consumer B starts while A is in the middle of a charge. "
         "There is no deduplication. What happens?",
         "scale-out-with-defaults",
         {},
         once,
         "A rebalance waits for each member to poll again. Consumer A finished its batch and "
         "committed before it gave up the partition, so the run had {rebalances} and "
         "{redeliveries}. With the default settings, a graceful scale-out delivers nothing twice.",
         {"starts a rebalance", "CHARGES", "A commits offset"}},
        {"This consumer commits manually every {commit_interval}, and does not commit when a "
         "partition is revoked. B starts just after A's charge. What happens?",
         "scale-out-before-commit",
         {},
         twice,
         "A gave up the partition before it had committed, so B started from the old offset. The "
         "result is {charges}. The cause is the late commit, and the scale-out only exposed it.",
         {"asked by A", "from A to B", "AGAIN"}}}},
      {"The unique key",
       "The usual way to deduplicate is a table with a unique key. The handler inserts the order's "
       "id and "
       "charges, in one transaction. A second insert fails, and that delivery is skipped.",
       {{"The charge is a row in the same database. The consumer dies after it has written the "
         "charge, and before the transaction commits. What happens?",
         "crash-after-charge",
         {"strategy=db-unique-key", "charge=database", crash_before_commit},
         once,
         "The crash rolled back the key and the charge together, and the redelivery wrote both "
         "again. The result is {charges}. When the charge is inside the transaction, the unique "
         "key makes it happen exactly once.",
         {"charge: ok", "dies", "rolls back", "CHARGES"}},
        {"The code and the crash are the same, but the charge is a call to a payment gateway. What "
         "happens?",
         "crash-after-charge",
         {"strategy=db-unique-key", crash_before_commit},
         twice,
         "The rollback removed the key, but it could not refund the money. The redelivery found no "
         "key and charged again, so the customer paid {overcharged} too much. A transaction cannot "
         "undo an external"
         " call.",
         {"CHARGES", "rolls back", "AGAIN"}}}},
      {"SETNX and the lost order",
       "Redis offers a fast way to deduplicate: claim the order with SET NX, and skip the order if "
       "its key already exists. A database rollback does not remove that key.",
       {{"The consumer claims the order, charges, and dies before it commits the offset. What "
         "happens?",
         "crash-after-charge",
         {"strategy=redis-setnx"},
         once,
         "The key was still in Redis after the crash, so the redelivery was skipped. The result is "
         "{charges}. This is the case that SET NX is meant for.",
         {"CHARGES", "dies", "already there"}},
        {"Now the consumer dies one step sooner: after the claim, and before the charge. What "
         "happens?",
         "crash-before-charge",
         {"strategy=redis-setnx"},
         lost,
         "The key only means that a consumer started on the order, but the handler takes it to "
         "mean that the order is done. The redelivery was acknowledged with {charges}. The lag is "
         "{lag}, and nothing shows that {uncollected} was never collected. The next consumer "
         "cannot tell this crash from the previous one.",
         {"SET NX", "dies", "already there", "acknowledges"}}}},
      {"The TTL",
       "Redis keys take memory, so each key gets a time to live (TTL). Once an order's key has "
       "expired, the order can be charged again.",
       {{"Keys live for {ttl}. After {step_at}, an operator replays the topic from the start. What"
         " happens?",
         "manual-replay",
         {"strategy=redis-setnx"},
         once,
         "The keys had not expired, so the handler skipped {redeliveries}.",
         {"resets partition", "already there"}},
        {"Keys live for {ttl}, and the replay comes after {step_at}. What happens?",
         "ttl-expiry",
         {"strategy=redis-setnx"},
         twice,
         "The key had expired, so the old order looked new. The result is {charges}. The TTL must "
         "cover the oldest record that can be delivered again, so it depends on the topic's "
         "retention and not on the retry delay.",
         {"CHARGES", "TTL has run out", "resets partition", "AGAIN"}}}},
      {"Fail fast, or bypass",
       "When Redis is down, a handler can wait for it or go on without it. In both runs Redis is"
       " down for a while, and in that time a new order and a duplicate arrive.",
       {{"Redis is down for {step_for}. The handler bypasses it, and carries on. What happens?",
         "redis-outage",
         {"strategy=redis-bypass"},
         twice,
         "Without Redis, the duplicate was charged like any other order, so the customer paid "
         "{overcharged} too much. Bypassing keeps orders moving, but it is safe only with a second "
         "check, such as a unique key.",
         {"refuse connections", "timed out", "AGAIN"}},
        {"The handler fails fast instead: it pauses the partition, and tries again until Redis is "
         "back. What happens?",
         "redis-outage",
         {"strategy=redis-fail-fast"},
         once,
         "The duplicate was skipped once Redis was back, but the new order waited {slowest} for "
         "its "
         "charge. Failing fast turns a Redis outage into an outage of payments.",
         {"refuse connections", "seeks back", "back to normal", "CHARGES", "already there"},
         "123"}}},
      {"Poison records",
       "A partition is read in order. A record that can never be handled blocks all the records "
       "after it.",
       {{"The second of three records is malformed, and the consumer retries without limit so as "
         "to lose nothing. What happens?",
         "poison-pill",
         {},
         stuck,
         "After {deadline} without progress the lag was still {lag}, and a good order was waiting "
         "behind the bad one. The consumer looked healthy the whole time, so set an alert on the "
         "lag.",
         {"stores order", "DeserializationException", "repeat", "stores order 124"},
         "124"},
        {"Now the consumer gives up after {attempts} attempts, and sends the record to a "
         "dead-letter topic. "
         "What happens?",
         "poison-pill",
         {"client.max_attempts=3", "client.on_exhausted=dead-letter"},
         lost,
         "The malformed order is never charged, but it no longer blocks the partition. The run "
         "ended with {charges}, {dead_letters} and a "
         "lag of {lag}. Someone must read the dead-letter topic, because a valid order also ends "
         "up there if an outage lasts longer than its retries.",
         {"dead-letter topic", "commits offset", "CHARGES order 124"},
         "124"}}},
      {"Gateway keys",
       "Only the gateway knows whether the money moved. When a request has an idempotency key that "
       "the gateway has seen before, the gateway repeats its first answer and charges nothing.",
       {{"The charge succeeds, but its reply is lost. After {gateway_timeout} the call times out, "
         "and is retried with the same key. What happens?",
         "gateway-timeout",
         {"strategy=gateway-key"},
         once,
         "A timeout does not cancel the charge, and the consumer cannot know whether it went "
         "through. The gateway recognised the key, so the result is {charges}.",
         {"CHARGES", "timed out", "knows key"}},
        {"The gateway keeps its keys for {key_retention}. The topic is replayed after {step_at}. "
         "What happens?",
         "ttl-expiry",
         {"strategy=gateway-key"},
         twice,
         "The gateway had forgotten the key, so the result is {charges}. The gateway's key "
         "retention is a TTL too.",
         {"CHARGES", "resets partition", "AGAIN"}},
        {"Now the handler uses both: it inserts a PENDING row, charges with a key, and then sets "
         "the row to DONE. The topic is again replayed after {step_at}. What happens?",
         "ttl-expiry",
         {"strategy=inbox-gateway-key"},
         once,
         "The row never expires, and the gateway's key covers the short time in which the row is "
         "PENDING. A row that is still PENDING when the key may have expired is parked for a "
         "person "
         "to settle.",
         {"CHARGES", "resets partition", "already there"}}}},
      {"Exactly once",
       "A Kafka transaction commits a listener's output records together with its offset. Either "
       "both count or neither does, and this is what Kafka calls exactly-once processing.",
       {{"One service forwards each order in a transaction, and dies just before the commit. A "
         "second service reads the forwarded orders with isolation.level=read_committed, and "
         "charges with no deduplication. What happens?",
         "aborted-record-is-read",
         {"applications.billing.consumer.isolation.level=read_committed"},
         once,
         "Kafka aborted the first transaction, and the redelivery wrote the record again. The "
         "second service saw only the committed record, so the result is {charges}. From one "
         "topic to the next, exactly-once holds.",
         {"in A's transaction", "dies", "aborts", "commits A's transaction", "CHARGES"}},
        {"The crash is the same, but the second service has the Java client's default, "
         "read_uncommitted. What happens?",
         "aborted-record-is-read",
         {},
         twice,
         "An abort removes nothing from the topic. It only marks the record, and the default "
         "consumer ignores that mark. The customer paid {overcharged} too much.",
         {"in A's transaction", "dies", "CHARGES", "aborts", "AGAIN"}},
        {"Now the transactional listener calls the gateway itself, sends its output record, and "
         "dies just before the commit. What happens?",
         "transactional-listener",
         {},
         twice,
         "The abort took back the output record and the offset, but not the money. The result is "
         "{charges}. A transaction covers only Kafka, so a charge still needs an idempotency key.",
         {"CHARGES", "dies", "aborts", "AGAIN"}}}},
  };
  return all;
}

std::span<const Exercise> exercises() {
  static constexpr auto all = std::to_array<Exercise>({
      {"check-then-insert",
       "The charge is a row in your own database. This handler looks for a receipt, charges, and"
       " then writes the receipt. Make it safe against any one fault.",
       "One transaction can hold the receipt and the charge: db.begin(), tx:insert_if_absent, "
       "charge(record, tx) and tx:commit().",
       ChargeKind::database},
      {"claim-and-forget",
       "The charge is a call to the gateway. This handler claims the order in Redis, and loses "
       "it if anything goes wrong before the charge. Make it safe against any one fault.",
       "Mark the order only when it is done, and give the gateway an idempotency key with "
       "charge(record, key), so that a retry is safe. A producer may resend an order under a new "
       "event id.",
       ChargeKind::gateway},
      {"swallow-errors",
       "The charge is a call to the gateway. This handler has an idempotency key, and a catch "
       "block that was meant for declined cards. It has two bugs.",
       "Look at err.kind before you give up on an order, and raise the rest again with "
       "error(err). Is the key the same on every delivery?",
       ChargeKind::gateway},
  });
  return all;
}

}  // namespace idemsim::studies
