#include "live/proxy/mail_server.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

#include "live/servers/registry.hpp"
#include "live/wire/smtp.hpp"

namespace idemsim::live {
namespace {

void count_mail(std::string_view mail, TrafficObserver& observer, sim::HostId caller,
                const HttpServer::OnEffect& on_effect) {
  const std::vector<PaymentId> named = observer.orders_named(caller, clues_in_mail(mail));
  const std::string event =
      named.empty()
          ? ""
          : observer.world.scenario.workload[observer.latest_record_of(named.front())].type;
  const Effect* effect = nullptr;
  for (const Effect& each : observer.service.effects) {
    if (each.kind == Effect::Kind::mail &&
        (each.event == event || (each.event.empty() && effect == nullptr)))
      effect = &each;
  }
  if (effect == nullptr) {
    observer.unmatched_requests.emplace("a mail");
    return;
  }
  if (named.size() == 1) return on_effect(*effect, named.front(), caller);
  observer.on_unclear_effect("the effect \"" + effect->name + "\"", "a mail", named.size());
}

// `lines_of_login` counts those that the client has yet to send. LOGIN takes the user and the
// password apart, and either mechanism may have its first part in the command.
std::string answer_to_smtp(const std::string& request, int& lines_of_login) {
  const std::string verb = smtp_verb(request);
  if (lines_of_login == 0 && verb == "AUTH")
    lines_of_login = (boost::icontains(request.substr(0, 10), "LOGIN") ? 4 : 3) -
                     static_cast<int>(std::ranges::count(request, ' '));
  if (lines_of_login > 0) {
    if (--lines_of_login == 0) return "235 Accepted\r\n";
    // "Username:" and "Password:".
    return lines_of_login == 2 ? "334 VXNlcm5hbWU6\r\n" : "334 UGFzc3dvcmQ6\r\n";
  }
  if (verb == "EHLO")
    return "250-idemsim\r\n250-STARTTLS\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250 AUTH PLAIN "
           "LOGIN\r\n";
  return verb == "QUIT" ? "221 Bye\r\n" : "250 OK\r\n";
}

}  // namespace

Awaitable<> serve_mail(Socket socket, TrafficObserver& observer, sim::HostId caller,
                       HttpServer::OnEffect on_effect) {
  std::string buffer;
  int lines_of_login = 0;
  bool open = co_await write(socket, "220 idemsim ESMTP\r\n");
  while (open) {
    const std::size_t size = smtp_request_size(buffer);
    if (size == 0) {
      open = co_await read_more(socket, buffer);
      continue;
    }
    const std::string request = buffer.substr(0, size);
    buffer.erase(0, size);
    if (smtp_verb(request) == "DATA") count_mail(request, observer, caller, on_effect);
    open = co_await write(socket, answer_to_smtp(request, lines_of_login));
    open = open && smtp_verb(request) != "QUIT";
  }
}

// It has the faults of the gateway, as every outside service does.
ServerKind smtp_kind() {
  return {.name = "the mail server",
          .key = "smtp",
          .role = Service::gateway,
          .protocol = smtp_protocol,
          .ports = {25, 465, 587, 1025, 2525},
          .timeout_in = [](const harness::Scenario& scenario) { return scenario.gateway.timeout; },
          .how_to_turn_tls_off = "Turn STARTTLS off in its mail settings",
          .tls_port = 465};
}

}  // namespace idemsim::live
