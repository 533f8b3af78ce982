// Models the gateway's HTTP client. It has one keep-alive connection and a timeout. With
// `http_retries`, it repeats requests like Apache HttpClient 5's DefaultHttpRequestRetryStrategy.
#pragma once

#include "models/common/handler_context.hpp"
#include "models/gateway/server.hpp"

namespace idemsim::gateway {

class Client {
 public:
  Client(HandlerContext& context, Server& server) : context_(context), server_(server) {}

  /// For each of these three, `payment` is the one that the record is about.
  Task<Result<>> charge(const Record& record, PaymentId payment, std::string key);
  Task<Result<>> refund(const Record& record, PaymentId payment, std::string key);
  Task<Result<std::int64_t>> find_charges(PaymentId payment);
  Task<Result<>> bring_about(EffectId effect, const Record& record, std::string key);

 private:
  template <class Value>
  Task<Result<Value>> execute(Request request);
  Task<sim::Reply<Answer>> send(const Request& request);
  bool should_retry(const sim::Reply<Answer>& reply, int retries) const;

  HandlerContext& context_;
  Server& server_;
  sim::ConnectionPtr connection_;
};

}  // namespace idemsim::gateway
