// The text of the lessons. No figure is written here: each is filled in from a run.
#include "studies/lessons/lessons.hpp"

namespace idemsim::studies {

// NOLINTNEXTLINE(readability-function-size): one table of text.
std::span<const Lesson> lessons() {
  using enum Prediction;
  static const std::vector<Lesson> all{
      {"At least once",
       "Kafka remembers one number for each partition: the committed offset. Whoever owns the "
       "partition next starts from there. A consumer charges first and commits afterwards, and "
       "no transaction spans the two.",
       {{"A plain consumer charges the card, and its process dies before it commits the offset. "
         "Then it restarts. What happens?",
         "crash-after-charge",
         {"strategy=none"},
         twice,
         "Kafka never heard that the record was handled. Once the dead member's session of "
         "{session} ran out, it handed the record out again: {charges}, and {overcharged} too "
         "much. Kafka did what it promises, which is at least once.",
         {"CHARGES", "dies", "session timed out", "receives", "AGAIN"}},
        {"So commit first. The consumer now commits the offset, and dies just before the charge. "
         "What happens?",
         "crash-before-charge",
         {"strategy=none", "client.kind=java", "client.commit=before-processing"},
         lost,
         "The offset says that the record is done, so nobody reads it again. {uncollected} is "
         "never collected, and the lag is {lag}, so no alarm rings. The order of the two steps "
         "only chooses the failure.",
         {"commits offset", "dies"}}}},
      {"A plain scale-out",
       "A new member makes the group rebalance, and partitions move. Blog posts blame the double"
       " charge on that.",
       {{"With Spring's default settings, consumer B starts while A is in the middle of a charge. "
         "There is no guard. What happens?",
         "scale-out-with-defaults",
         {},
         once,
         "A rebalance waits for each member to poll again. A finished its batch and committed "
         "before it gave the partition up: {rebalances}, {redeliveries}. With the defaults, a "
         "graceful scale-out repeats nothing.",
         {"starts a rebalance", "CHARGES", "A commits offset"}},
        {"This consumer commits by hand every {commit_interval}, and not when it loses a "
         "partition. B starts just after A's charge. What happens?",
         "scale-out-before-commit",
         {},
         twice,
         "A gave the partition up with its work uncommitted, and B began from the old offset: "
         "{charges}. The cause is the late commit. The scale-out only brought it to light.",
         {"asked by A", "from A to B", "AGAIN"}}}},
      {"The unique key",
       "The usual guard is a table with a unique key. The handler inserts the order's id and "
       "charges, in one transaction. A second insert fails, and that delivery is skipped.",
       {{"The charge is a row in the same database. The consumer dies after it has written the "
         "charge, and before the transaction commits. What happens?",
         "crash-after-charge",
         {"strategy=db-unique-key", "charge=database"},
         once,
         "The crash rolled back the key and the charge together, and the redelivery wrote both: "
         "{charges}. When the effect is inside the transaction, the unique key is exact.",
         {"dies", "rolls back", "CHARGES"}},
        {"The same code and the same crash, but the charge is a call to a payment gateway. What "
         "happens?",
         "crash-after-charge",
         {"strategy=db-unique-key"},
         twice,
         "The rollback took the key away, and could not take the money back. The redelivery found "
         "no key, and charged again: {overcharged} too much. A transaction cannot undo an external"
         " call.",
         {"CHARGES", "rolls back", "AGAIN"}}}},
      {"SETNX and the lost order",
       "Redis offers a quick guard: claim the order with SET NX, and skip it if the key is "
       "there. No rollback takes that claim away.",
       {{"The consumer claims the order, charges, and dies before it commits the offset. What "
         "happens?",
         "crash-after-charge",
         {"strategy=redis-setnx"},
         once,
         "The claim outlived the crash, so the redelivery was skipped: {charges}. This is the case"
         " that the recipe was made for.",
         {"CHARGES", "dies", "already there"}},
        {"Now it dies one step sooner: after the claim, and before the charge. What happens?",
         "crash-before-charge",
         {"strategy=redis-setnx"},
         lost,
         "The claim says that someone began, and the handler reads it as done. The redelivery was "
         "acknowledged with {charges}, the lag is {lag}, and {uncollected} is gone without a "
         "trace. To the next consumer, this crash and the last one look the same.",
         {"SET NX", "dies", "already there", "acknowledges"}}}},
      {"The TTL",
       "Redis keys take memory, so each gets a time to live. The guard is only as long as that "
       "memory.",
       {{"Keys live for {ttl}. After {step_at}, an operator replays the topic from the start. What"
         " happens?",
         "manual-replay",
         {"strategy=redis-setnx"},
         once,
         "The keys were still there, and turned away {redeliveries}.",
         {"resets partition", "already there"}},
        {"Keys live for {ttl}, and the replay comes after {step_at}. What happens?",
         "ttl-expiry",
         {"strategy=redis-setnx"},
         twice,
         "The key had expired, and the old order looked new: {charges}. A TTL must outlast the "
         "oldest record that can come back, and that is the topic's retention, not the usual "
         "retry.",
         {"CHARGES", "resets partition", "AGAIN"}}}},
      {"Fail fast, or bypass",
       "When Redis is down, a handler can wait for it or go on without it. In both runs Redis is"
       " down for a while, and in that time a new order and a duplicate arrive.",
       {{"Redis is down for {step_for}. The handler bypasses it, and carries on. What happens?",
         "redis-outage",
         {"strategy=redis-bypass"},
         twice,
         "With no guard, the duplicate was charged like any order: {overcharged} too much. Bypass "
         "keeps the orders moving, and is safe only with another guard behind it.",
         {"refuse connections", "timed out", "AGAIN"}},
        {"The handler fails fast instead: it pauses the partition, and tries again until Redis is "
         "back. What happens?",
         "redis-outage",
         {"strategy=redis-fail-fast"},
         once,
         "Nothing was repeated, and the price was time: the new order waited {slowest} for its "
         "charge. Fail fast turns an outage of the cache into an outage of payments.",
         {"refuse connections", "seeks back", "back to normal", "CHARGES"}}}},
      {"Poison records",
       "A partition is read in order. A record that can never be handled stands in front of all "
       "that follow it.",
       {{"The second of three records is malformed, and the consumer retries without limit so as "
         "to lose nothing. What happens?",
         "poison-pill",
         {},
         stuck,
         "After {deadline} without progress the lag was still {lag}, and a good order was waiting "
         "behind the bad one. The consumer looked healthy all the while. Alert on lag.",
         {"stores order", "DeserializationException", "repeat"}},
        {"Now it gives up after {attempts} attempts, and sends the record to a dead-letter topic. "
         "What happens?",
         "poison-pill",
         {"client.max_attempts=3", "client.on_exhausted=dead-letter"},
         once,
         "The partition moved on: {charges}, {dead_letters}, and a lag of {lag}. Someone must now "
         "read that topic, since a good order ends up there too when an outage outlasts its "
         "attempts.",
         {"commits offset"}}}},
      {"Gateway keys",
       "Only the gateway knows whether the money moved. Given an idempotency key that it has "
       "seen, it repeats its first answer and charges nothing.",
       {{"The charge succeeds, but its reply is lost. After {gateway_timeout} the call times out, "
         "and is retried with the same key. What happens?",
         "gateway-timeout",
         {"strategy=gateway-key"},
         once,
         "A timeout cancels nothing, so no guard on our side could know. The gateway recognised "
         "the key: {charges}.",
         {"CHARGES", "timed out", "knows key"}},
        {"The gateway keeps its keys for {key_retention}. The topic is replayed after {step_at}. "
         "What happens?",
         "ttl-expiry",
         {"strategy=gateway-key"},
         twice,
         "The gateway had forgotten the key: {charges}. Its memory is a TTL too.",
         {"CHARGES", "resets partition", "AGAIN"}},
        {"Combine them: a PENDING row, the charge with a key, and then DONE. The same replay after"
         " {step_at}. What happens?",
         "ttl-expiry",
         {"strategy=inbox-gateway-key"},
         once,
         "The row remembers for good, and the key covers the short time in which the row is in "
         "doubt. A row that is still PENDING when the key may have expired is parked for a person "
         "to settle.",
         {"CHARGES", "resets partition", "already there"}}}},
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
       "Mark the order only when it is done, and let the gateway settle the doubt: "
       "charge(record, key). A producer may resend an order under a new event id.",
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
