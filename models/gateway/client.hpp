// Models the gateway's HTTP client. It has one keep-alive connection and a timeout. With
// `http_retries`, it repeats requests like Apache HttpClient 5's DefaultHttpRequestRetryStrategy.
#pragma once

#include "models/common/handler_context.hpp"
#include "models/gateway/server.hpp"

namespace idemsim::gateway {

class Client {
 public:
  Client(HandlerContext& context, Server& server) : context_(context), server_(server) {}

  Task<Result<>> charge(const Record& record, std::string key);

 private:
  Task<sim::Reply<Answer>> send(const Request& request);
  bool should_retry(const sim::Reply<Answer>& reply, int retries) const;

  HandlerContext& context_;
  Server& server_;
  sim::ConnectionPtr connection_;
};

}  // namespace idemsim::gateway
