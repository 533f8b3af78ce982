// Models the Lettuce and Jedis clients with their default settings.
//
// While Lettuce is disconnected, it buffers commands until they time out. After it reconnects, it
// sends unanswered commands again. Jedis opens a connection when a command needs one, throws at
// once if that fails, and closes a connection that timed out. In both clients, a timeout does not
// cancel a command that was already sent.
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
  Task<Result<bool>> expire(std::string key, Duration ttl) override;
  Task<Result<std::int64_t>> incr(std::string key) override;
  void set_timeout(Duration timeout) override { timeout_ = timeout; }

  void add_to(sim::StateDigest& digest) const;

 private:
  /// Returns null while Lettuce is waiting to reconnect.
  sim::Connection* connect();
  template <class Value>
  Task<Result<Value>> execute(Operation operation, Command command);
  Task<sim::Reply<Answer>> send(sim::Connection& connection, Operation operation,
                                const Command& command, Time deadline);

  HandlerContext& context_;
  Server& server_;
  Timeout timeout_;
  sim::Link link_;
  /// Jedis uses this connection, and Lettuce uses `link_`.
  sim::ConnectionPtr connection_;
};

}  // namespace idemsim::redis
