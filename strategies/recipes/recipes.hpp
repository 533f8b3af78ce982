// The built-in recipes, each written as it is commonly deployed, flaws included. They use only the
// public interface. Returning early rolls back any transaction that is still open.
#pragma once

#include "idemsim/handler.hpp"
#include "strategies/recipes/options.hpp"

namespace idemsim::strategies {

using Recipe = Task<Outcome>(Services& io, const Record& record, const Options& options);

Recipe none;
Recipe db_unique_key;
Recipe db_separate_txn;
Recipe redis_setnx;
Recipe redis_setnx_no_release;
Recipe redis_fail_fast;
Recipe redis_bypass;
Recipe layered_fail_fast;
Recipe layered_bypass;
Recipe gateway_key;
Recipe inbox;
Recipe inbox_gateway_key;
Recipe cached_inbox;
Recipe redis_lease;
Recipe outbox;
Recipe claim_and_park;
/// The relay of `outbox`. The record's key is that of the outbox row.
Recipe outbox_relay;

inline Row pending_since(Time now) {
  return Row("status", "PENDING").with("since", std::to_string(now.time_since_epoch().count()));
}

inline Time start_of(const Row& pending) {
  return Time(Duration(std::stoll(std::string(pending.get("since")))));
}

/// Acknowledges, or lets the error escape.
template <class T>
Outcome ack_or_error(const Result<T>& result) {
  if (result) return Ack{};
  return result.error();
}

}  // namespace idemsim::strategies
