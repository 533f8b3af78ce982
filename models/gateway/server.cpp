#include "models/gateway/server.hpp"

#include <algorithm>

#include "base/require.hpp"

namespace idemsim::gateway {
namespace {

// The percentage of a call's latency that is spent inside the gateway. During that time, a second
// request with the same key gets a conflict.
constexpr int work_percent = 80;

std::string stored_key_of(const Request& request) {
  if (request.operation != Operation::effect || request.key.empty()) return request.key;
  return std::string(1, '\0')
      .append(std::to_string(index(request.effect)))
      .append(":")
      .append(request.key);
}

}  // namespace

Server::Server(Environment& environment, sim::Host& host, const Settings& settings,
               const Workload& workload)
    : environment_(environment),
      settings_(settings),
      workload_(workload),
      endpoint_(environment.network, host, zone_of(Service::gateway), settings.latency,
                work_percent) {}

void Server::serve(Request request, Duration work, std::function<void(Answer)> respond) {
  const Time now = endpoint_.now();
  if (request.operation == Operation::gateway_find) {
    const Answer found{.charges = environment_.ledger[request.payment].charges};
    return endpoint_.process().after(work,
                                     [found, respond = std::move(respond)] { respond(found); });
  }
  if (endpoint_.read_only()) return respond({ErrorKind::unavailable});

  if (!request.key.empty()) {
    const auto [entry, fresh] = keys_.try_emplace(stored_key_of(request));
    Key& key = entry->second;
    key.repeated = !fresh;
    if (!fresh && key.running) return respond({ErrorKind::conflict});
    if (!fresh && now - key.first_seen <= settings_.key_retention) {
      if (settings_.compares_payloads && key.payload != request.payload)
        return respond({ErrorKind::key_mismatch});
      if (request.operation == Operation::charge) {
        environment_.trace.emit(event::ChargeReplayed{request.from, request.payment}, request.key);
      } else {
        environment_.trace.emit(
            event::RepeatDropped{request.from, request.payment, request.operation}, request.key);
      }
      return respond(key.answer);
    }
    key = Key{now, request.payload};
    environment_.activity().note_change();
  }
  ++requests_running_;
  endpoint_.process().after(work, [this, request = std::move(request),
                                   respond = std::move(respond)] { respond(finish(request)); });
}

Answer Server::finish(const Request& request) {
  require(requests_running_ > 0, "the gateway finishes a request once");
  --requests_running_;
  if (request.data && !request.key.empty()) {
    environment_.trace.tell_the_listener(
        event::Stored{request.from, request.payment, request.operation}, request.key,
        *request.data);
  }
  Answer answer;
  if (request.operation == Operation::effect) {
    environment_.ledger.count_effect(request.effect, request.payment, request.from,
                                     request.operation);
    environment_.activity().note_change();
  } else if (request.operation == Operation::refund) {
    environment_.ledger.refund(request.payment, request.from);
    environment_.activity().note_change();
  } else if (workload_.declined(request.payment)) {
    answer.error = ErrorKind::declined;
  } else {
    environment_.ledger.charge(request.payment, request.from);
  }
  if (const auto key = keys_.find(stored_key_of(request)); key != keys_.end()) {
    key->second.running = false;
    key->second.answer = answer;
  }
  return answer;
}

void Server::note_server_error(const Request& request, bool arrived) {
  if (request.key.empty() || !settings_.stores_errors || request.operation == Operation::effect)
    return;
  const auto [entry, fresh] = keys_.try_emplace(request.key);
  Key& key = entry->second;
  if (fresh || (!key.running && endpoint_.now() - key.first_seen > settings_.key_retention)) {
    key = {endpoint_.now(), request.payload, false};
  } else if (!arrived || key.repeated) {
    return;
  }
  key.answer.error = ErrorKind::server_error;
  environment_.activity().note_change();
}

void Server::lose_keys_since(Time since) {
  std::erase_if(keys_, [since](const auto& entry) { return entry.second.first_seen >= since; });
}

Time Server::next_key_expiry(Time since) const {
  Time first = sim::never;
  for (const auto& [name, key] : keys_) {
    const Time expiry = key.first_seen + settings_.key_retention;
    if (expiry >= since) first = std::min(first, expiry);
  }
  return first;
}

void Server::add_to(sim::StateDigest& digest) const {
  // StateReader adds it.
  digest.leave_out(endpoint_);

  if (requests_running_ > 0) digest.refuse();
  for (const auto& [name, key] : keys_) {
    // These are about a request that is running.
    digest.leave_out(key.running, key.repeated);
    digest.add_in_any_order(
        sim::key_of(sim::hash_text(name), key.payload, key.answer.error.has_value(),
                    key.answer.error.value_or(ErrorKind{}),
                    digest.wait_until(key.first_seen + settings_.key_retention)));
  }
}

}  // namespace idemsim::gateway
