// A card gateway with Stripe's idempotency keys (https://docs.stripe.com/idempotency): a key is
// absent, running or finished with a stored answer.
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
  /// None, if empty.
  std::string key;
  sim::HostId from{};
  /// Stands for the parameters.
  std::uint64_t payload = 0;
};

struct Answer {
  std::optional<ErrorKind> error;
};

class Server {
 public:
  Server(Environment& environment, sim::Host& host, const Settings& settings,
         const Workload& workload);

  /// Once begun, a charge goes through whatever becomes of its caller.
  void charge(Request request, Duration work, std::function<void(Answer)> respond);

  /// The request has ended in a server error, before or after its charge. A key keeps the answer
  /// of an earlier request.
  void note_server_error(const Request& request, bool arrived);

  /// Forgets the keys first seen at or after `since`. Charges are never forgotten.
  void lose_keys_since(Time since);

  const Settings& settings() const { return settings_; }
  sim::Server& endpoint() { return endpoint_; }

 private:
  struct Key {
    Time first_seen;
    std::uint64_t payload = 0;
    bool running = true;
    Answer answer;
    bool repeated = false;
  };

  Answer finish(const Request& request);

  Environment& environment_;
  const Settings& settings_;
  const Workload& workload_;
  sim::Server endpoint_;
  std::unordered_map<std::string, Key> keys_;  // determinism: lookup and erase only
};

}  // namespace idemsim::gateway
