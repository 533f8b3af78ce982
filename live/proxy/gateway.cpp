#include "live/proxy/gateway.hpp"

#include "live/executor/contract.hpp"
#include "live/wire/http.hpp"

namespace idemsim::live {
namespace {

// Starts a charge in the gateway model. The returned answer stays empty until the model replies.
std::shared_ptr<std::optional<gateway::Answer>> begin(const HttpRequest& request,
                                                      harness::World& world, sim::HostId caller) {
  auto answer = std::make_shared<std::optional<gateway::Answer>>();
  const auto order = payment_in(request.body, world.scenario.workload);
  if (!request.is_a_charge || !order) {
    *answer = gateway::Answer{ErrorKind::invalid_request};
    return answer;
  }
  const Payment payment = world.scenario.workload[*order];
  sim::Server& endpoint = world.gateway.endpoint();
  const Duration latency =
      endpoint.latency().draw(endpoint.network().random, world.now().time_since_epoch().count());
  world.gateway.charge({*order, request.idempotency_key, caller,
                        sim::key_of(sim::hash_text(payment.order_id), payment.amount)},
                       endpoint.work_time(latency),
                       [answer](gateway::Answer given) { *answer = given; });
  return answer;
}

}  // namespace

Awaitable<> serve_gateway(Socket socket, ProxyContext& context, harness::World& world,
                          sim::HostId caller) {
  std::string buffer;
  bool open = true;
  while (open) {
    const auto request = read_http_request(buffer);
    if (!request) {
      open = co_await read_more(socket, buffer);
      continue;
    }
    buffer.erase(0, request->size);
    context.catch_up();
    const auto answer = begin(*request, world, caller);
    while (!*answer) co_await sleep(std::chrono::milliseconds(2));
    open = co_await write(socket, http_answer((*answer)->error));
  }
}

}  // namespace idemsim::live
