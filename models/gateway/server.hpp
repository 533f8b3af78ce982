// Models a card gateway with Stripe's idempotency keys (https://docs.stripe.com/idempotency). A key
// is unknown, or belongs to a request that is still running, or has a stored answer.
//
// The receivers of other effects, such as a mail service, are served here too. Each has keys of its
// own, compares no parameters and stores no errors.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "models/common/workload.hpp"
#include "models/gateway/settings.hpp"

namespace idemsim::gateway {

struct Request {
  PaymentId payment{};
  /// The idempotency key. It is empty if the request has none.
  std::string key;
  sim::HostId from{};
  /// A hash of the request's parameters.
  std::uint64_t payload = 0;
  /// `charge`, `refund`, `effect` or `gateway_find`.
  Operation operation = Operation::charge;
  EffectId effect{};
  /// Null unless the trace has a listener.
  std::shared_ptr<const CallData> data;
};

struct Answer {
  std::optional<ErrorKind> error;
  /// The result of a lookup.
  std::int64_t charges = 0;
};

class Server {
 public:
  Server(Environment& environment, sim::Host& host, const Settings& settings,
         const Workload& workload);

  /// Once a request has begun, it completes even if the caller times out or dies.
  void serve(Request request, Duration work, std::function<void(Answer)> respond);

  /// Stores an injected server error as the answer for the request's key, unless the key already
  /// has the answer of an earlier request. `arrived` says whether the gateway processed the request
  /// before the error.
  void note_server_error(const Request& request, bool arrived);

  /// Forgets the keys first seen at or after `since`. Charges are never forgotten.
  void lose_keys_since(Time since);
  /// When the first key expires that had not expired by `since`.
  Time next_key_expiry(Time since) const;

  /// A rough size of the keys that it has seen.
  std::int64_t used_bytes() const { return std::ssize(keys_) * 256; }

  const Settings& settings() const { return settings_; }
  sim::Server& endpoint() { return endpoint_; }

  void add_to(sim::StateDigest& digest) const;

 private:
  struct Key {
    Time first_seen;
    std::uint64_t payload = 0;
    bool running = true;
    Answer answer;
    /// The latest request with this key was not the first one.
    bool repeated = false;
  };

  Answer finish(const Request& request);

  Environment& environment_;
  const Settings& settings_;
  const Workload& workload_;
  sim::Server endpoint_;
  int requests_running_ = 0;
  std::unordered_map<std::string, Key> keys_;  // determinism: no result depends on the order
};

}  // namespace idemsim::gateway
