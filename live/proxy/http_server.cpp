#include "live/proxy/http_server.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "live/servers/registry.hpp"
#include "live/service/order_ids.hpp"
#include "live/wire/stripe.hpp"

namespace idemsim::live {

HttpServer::OtherGateway::OtherGateway(harness::World& world, const Effect& served,
                                       const OnEffect& on_effect)
    : effect(served),
      workload{.count = world.scenario.workload.size()},
      trace(world.scheduler,
            [&served, on_effect](const Trace::Entry& entry) {
              if (const auto* done = get_if<event::Charged>(&entry.event))
                on_effect(served, done->payment, done->host);
            }),
      ledger(workload.count, trace),
      environment{world.environment.network, trace, ledger},
      server(environment, world.host(host_of(harness::FixedHost::gateway)), world.scenario.gateway,
             workload) {}

HttpServer::HttpServer(TrafficObserver& observer, const OnEffect& on_effect)
    : observer_(observer), world_(observer.world) {
  for (const Effect& effect : observer.service.effects) {
    if (effect.kind == Effect::Kind::http && !effect.is_the_charge())
      others_.emplace_back(world_, effect, on_effect);
  }
  observer.on_server_error = [this](sim::HostId caller, std::string_view bytes, bool arrived) {
    const HttpRequest request = *read_http_request(bytes);
    const HttpMatch match = match_of(observer_, caller, request);
    if (match.effect != nullptr && match.order)
      gateway_for(*match.effect).note_server_error(request_for(request, match, caller), arrived);
  };
}

gateway::Server& HttpServer::gateway_for(const Effect& effect) {
  for (OtherGateway& other : others_) {
    if (&other.effect == &effect) return other.server;
  }
  return world_.gateway;
}

// A key that returns must have the same parameters, though a JSON object may list them in another
// order. The contract's parameters are the order and the amount.
gateway::Request HttpServer::request_for(const HttpRequest& request, const HttpMatch& match,
                                         sim::HostId caller) const {
  using nlohmann::json;
  const json body = json::parse(request.body, nullptr, /*allow_exceptions=*/false);
  std::string parameters = request.target + (body.is_discarded() ? request.body : body.dump());
  if (match.effect->from_contract) {
    parameters =
        world_.scenario.workload[*match.order].order_id + " " + body.value("amount", json()).dump();
  }
  return {.payment = *match.order,
          .key = request.header(match.effect->idempotency_header),
          .from = caller,
          .payload = sim::hash_text(parameters)};
}

bool HttpServer::reuses_a_stripe_key(const HttpRequest& request, const Effect& effect) {
  const std::string key = request.header(effect.idempotency_header);
  return effect.is_like_stripe && !key.empty() &&
         stripe_keys_.try_emplace(key, &effect).first->second != &effect;
}

// Each new object gets an id of its own. It holds the order's, so that a later request which names
// only the object, as a refund does, is known to be about that order.
std::string HttpServer::success_for(const HttpRequest& request, const Effect& effect,
                                    PaymentId order) {
  const Payment payment = world_.scenario.workload[order];
  std::string body = "{}";
  HttpHeaders headers;
  if (effect.is_like_stripe) {
    const std::string key = request.header(effect.idempotency_header);
    const std::string new_id = fmt::format("{}n{}", payment.order_id, object_ids_.size() + 1);
    const auto [entry, is_new] =
        object_ids_.try_emplace({&effect, key.empty() ? new_id : key}, new_id);
    body = stripe_object(request, entry->second, payment.amount);
    if (!is_new) headers["Idempotent-Replayed"] = "true";
  }
  if (effect.reply) body = rendered(*effect.reply, placeholders_of(payment));
  return http_response(request, effect.status, body, headers);
}

HttpServer::PendingResponse HttpServer::respond_to(const HttpRequest& request, sim::HostId caller) {
  auto response = std::make_shared<std::optional<std::string>>();
  const HttpMatch match = match_of(observer_, caller, request);
  const Placeholders values =
      match.order ? placeholders_of(world_.scenario.workload[*match.order]) : Placeholders();
  if (match.stub != nullptr) {
    *response = http_response(request, 200, rendered(match.stub->reply, values));
  } else if (observer_.service.is_a_draft) {
    *response = http_response(
        request, 200,
        is_for_stripe(request)
            ? stripe_object(request, filled("{order_id}", values), fresh_order(0).amount)
            : "{}");
  } else if (match.effect == nullptr && observer_.service.is_a_file()) {
    *response = http_not_found(request);
  } else if (match.is_an_unclear_effect()) {
    observer_.on_unclear_effect("the effect \"" + match.effect->name + "\"",
                                "the request " + request.shape(), match.orders_named);
    *response = http_response(request, match.effect->status,
                              match.effect->reply
                                  ? rendered(*match.effect->reply, placeholders_of(fresh_order(0)))
                                  : "{}");
  } else if (match.effect == nullptr || !match.order) {
    *response = http_error(observer_.service, request, ErrorKind::invalid_request);
  } else if (reuses_a_stripe_key(request, *match.effect)) {
    *response = http_error(observer_.service, request, ErrorKind::key_mismatch, values);
  } else {
    sim::Server& endpoint = world_.gateway.endpoint();
    const Duration latency =
        endpoint.latency().draw(endpoint.network().random, world_.now().time_since_epoch().count());
    gateway_for(*match.effect)
        .serve(request_for(request, match, caller), endpoint.work_time(latency),
               [this, response, request, match, values](gateway::Answer answer) {
                 *response = answer.error
                                 ? http_error(observer_.service, request, *answer.error, values)
                                 : success_for(request, *match.effect, *match.order);
               });
  }
  return response;
}

Awaitable<> HttpServer::serve(Socket socket, ProxyContext& context, sim::HostId caller) {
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
    const PendingResponse response = respond_to(*request, caller);
    while (!*response) co_await context.next_turn();
    open = co_await write(socket, **response);
  }
}

ServerKind http_kind() {
  return {.name = "the HTTP server",
          .key = "http",
          .role = Service::gateway,
          .protocol = http_protocol,
          .ports = {80, 443, 8080, 8081, 8443},
          .is_spoken_in =
              [](std::string_view bytes) {
                const std::size_t end = bytes.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
                return end >= 3 && end < bytes.size() && bytes[end] == ' ' &&
                       !bytes.starts_with("PRI *");
              },
          .timeout_in = [](const harness::Scenario& scenario) { return scenario.gateway.timeout; },
          .how_to_turn_tls_off = "Give it an http:// URL"};
}

}  // namespace idemsim::live
