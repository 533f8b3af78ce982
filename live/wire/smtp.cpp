#include "live/wire/smtp.hpp"

#include <sstream>

#include <boost/algorithm/string.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "live/wire/protocol.hpp"

namespace idemsim::live {
namespace {

// Empty unless the line is all in base64.
std::string_view base64_in(std::string_view line) {
  line = line.substr(0, line.find_last_not_of("=\r") + 1);
  const auto is_a_digit = boost::is_alnum(std::locale::classic()) || boost::is_any_of("+/");
  return boost::all(line, is_a_digit) ? line : "";
}

std::string from_base64(std::string text) {
  namespace iterators = boost::archive::iterators;
  using Bytes =
      iterators::transform_width<iterators::binary_from_base64<std::string::const_iterator>, 8, 6>;
  text.resize((text.size() + 3) / 4 * 4, 'A');
  return {Bytes(text.cbegin()), Bytes(text.cend())};
}

class SmtpProtocol final : public Protocol {
 public:
  using Protocol::Protocol;

  std::size_t request_size(std::string_view bytes) override { return smtp_request_size(bytes); }

  // In each line of a reply but the last, a hyphen follows the code.
  std::size_t reply_size(std::string_view bytes, const Exchange* /*awaited*/) override {
    for (std::size_t line = 0, end = 0; (end = bytes.find('\n', line)) != bytes.npos;
         line = end + 1) {
      if (end - line < 4 || bytes[line + 3] != '-') return end + 1;
    }
    return 0;
  }

  std::string interim_reply(std::string_view incomplete) override {
    if (!boost::istarts_with(incomplete, "DATA\r\n") ||
        std::exchange(has_asked_for_the_mail_, true))
      return "";
    return "354 Go ahead\r\n";
  }

  std::optional<std::string> agreement_to_tls(std::string_view request) override {
    if (smtp_verb(request) != "STARTTLS") return std::nullopt;
    return "220 Go ahead\r\n";
  }

  // No mail is sent before the end of DATA, so the faults go there.
  void parse_request(Exchange& exchange) override {
    has_asked_for_the_mail_ = false;
    const std::string verb = smtp_verb(exchange.request);
    if (verb == "RCPT")
      recipient_ = boost::trim_copy(exchange.request.substr(exchange.request.find(':') + 1));
    if (verb != "DATA")
      return observer.exempt(Service::gateway, "SMTP's commands before and after a mail",
                             Exemption::connection_set_up);
    Call call = observer.call_for(host, Operation::http, clues_in_mail(exchange.request),
                                  "sends a mail to " + excerpt_of(recipient_, 80), "SMTP DATA");
    const std::vector<Effect>& effects = observer.service.effects;
    const auto mail = std::ranges::find(effects, Effect::Kind::mail, &Effect::kind);
    if (mail != effects.end()) call.details.target = mail->name;
    exchange.add(std::move(call));
    claim_calls_of_jobs(exchange);
  }

  std::string substitute_request(const Exchange& /*exchange*/) override { return "RSET\r\n"; }
  std::string error_reply(const Exchange& /*exchange*/, std::string_view /*reply*/) override {
    return "451 4.3.0 Try again later\r\n";
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    for (const Call& call : exchange.calls)
      report(call, !reply.starts_with('2'), excerpt_of(reply.substr(0, 3), 3));
  }

 private:
  std::string recipient_;
  bool has_asked_for_the_mail_ = false;
};

}  // namespace

std::size_t smtp_request_size(std::string_view bytes) {
  const std::string_view ending = boost::istarts_with(bytes, "DATA\r\n") ? "\r\n.\r\n" : "\n";
  const std::size_t at = bytes.find(ending);
  return at == bytes.npos ? 0 : at + ending.size();
}

std::string smtp_verb(std::string_view request) {
  return boost::to_upper_copy(std::string(request.substr(0, request.find_first_of(" \r\n"))));
}

// A URL's escapes are undone later, and quoted-printable differs from them only in its sign.
Clues clues_in_mail(std::string_view mail) {
  Clues clues{.numbers = {std::string(mail)}};
  clues.numbers.push_back(
      boost::replace_all_copy(boost::erase_all_copy(std::string(mail), "=\r\n"), "=", "%"));
  std::istringstream lines{std::string(mail)};
  std::string encoded;
  for (std::string line; std::getline(lines, line);) {
    const std::string_view digits = base64_in(line);
    encoded += digits;
    if (digits.empty() && !encoded.empty())
      clues.numbers.push_back(from_base64(std::exchange(encoded, "")));
  }
  return clues;
}

std::unique_ptr<Protocol> smtp_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<SmtpProtocol>(observer, host);
}

}  // namespace idemsim::live
