// Lettuce or Jedis, with their defaults. While disconnected Lettuce holds commands until their
// timeout, and once reconnected it sends unanswered ones again. Jedis connects for each command if
// it must, throws at once, and drops a connection that timed out. A timeout cancels nothing that
// was sent.
#pragma once

#include "idemsim/handler.hpp"
#include "models/common/handler_context.hpp"
#include "models/redis/server.hpp"
#include "sim/link.hpp"

namespace idemsim::redis {

class Client final : public Redis {
 public:
  Client(HandlerContext& context, Server& server);

  Task<Result<std::optional<std::string>>> get(std::string key) override;
  Task<Result<>> set(std::string key, std::string value, Ttl ttl) override;
  Task<Result<Claim>> set_nx(std::string key, std::string value, Ttl ttl) override;
  Task<Result<bool>> del(std::string key) override;
  Task<Result<bool>> del_if(std::string key, std::string value) override;
  void set_timeout(Duration timeout) override { timeout_ = timeout; }

 private:
  /// Null while Lettuce waits to reconnect.
  sim::Connection* connect();
  template <class Value>
  Task<Result<Value>> execute(Operation operation, Command command);
  Task<sim::Reply<Answer>> send(sim::Connection& connection, Operation operation,
                                const Command& command, Time deadline);

  HandlerContext& context_;
  Server& server_;
  Timeout timeout_;
  sim::Link link_;
  /// Jedis's.
  sim::ConnectionPtr connection_;
};

}  // namespace idemsim::redis
