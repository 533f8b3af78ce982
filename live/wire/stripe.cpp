#include "live/wire/stripe.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <nlohmann/json.hpp>

#include "live/traffic/decoding.hpp"

namespace idemsim::live {
namespace {

struct StripeResource {
  std::string_view path;
  const char* object;
  const char* id_prefix;
  const char* status;
};

constexpr auto stripe_resources =
    std::to_array<StripeResource>({{"payment_intents", "payment_intent", "pi_", "succeeded"},
                                   {"charges", "charge", "ch_", "succeeded"},
                                   {"refunds", "refund", "re_", "succeeded"},
                                   {"payouts", "payout", "po_", "pending"},
                                   {"transfers", "transfer", "tr_", nullptr},
                                   {"customers", "customer", "cus_", nullptr},
                                   {"invoices", "invoice", "in_", "draft"}});

// `action` is empty for a request that creates the PaymentIntent.
const char* status_of_payment_intent(const nlohmann::json& intent, const std::string& action,
                                     bool confirms) {
  if (action == "cancel") return "canceled";
  if (action.empty() && !confirms)
    return intent.contains("payment_method") ? "requires_confirmation" : "requires_payment_method";
  return action != "capture" && intent.value("capture_method", "") == "manual" ? "requires_capture"
                                                                               : "succeeded";
}

}  // namespace

std::string stripe_object(const HttpRequest& request, const std::string& id, Cents amount) {
  // As in "", "v1", "payment_intents", "pi_1", "confirm".
  std::vector<std::string> path;
  boost::split(path, request.target.substr(0, request.target.find('?')), boost::is_any_of("/"));
  path.resize(5);
  if (path[4] == "refunds") path = {"", "v1", "refunds", "", ""};
  const auto known = std::ranges::find(stripe_resources, path[2], &StripeResource::path);
  const StripeResource resource =
      known == stripe_resources.end() ? StripeResource{"", "object", "obj_", nullptr} : *known;

  std::map<std::string, std::string> fields = form_fields(request.body);
  nlohmann::json object{{"id", path[3].empty() ? resource.id_prefix + id : path[3]},
                        {"object", resource.object},
                        {"amount", static_cast<std::int64_t>(amount)},
                        {"livemode", false},
                        {"metadata", nlohmann::json::object()}};
  for (const char* name : {"currency", "customer", "description", "payment_method",
                           "capture_method", "payment_intent", "charge"}) {
    if (fields.contains(name)) object[name] = fields[name];
  }
  constexpr std::string_view metadata = "metadata[";
  for (const auto& [name, value] : fields) {
    std::int64_t named = 0;
    if (name == "amount" &&
        std::from_chars(value.data(), value.data() + value.size(), named).ec == std::errc())
      object[name] = named;
    if (name.starts_with(metadata) && name.ends_with(']'))
      object["metadata"][name.substr(metadata.size(), name.size() - metadata.size() - 1)] = value;
  }
  if (resource.status != nullptr) object["status"] = resource.status;
  if (path[2] == "invoices" && !path[4].empty())
    object["status"] = path[4] == "pay" ? "paid" : "open";
  if (path[2] == "charges") object["paid"] = true;
  if (path[2] == "payment_intents") {
    // Python's SDK has written a boolean with a capital.
    object["status"] = status_of_payment_intent(
        object, path[4], fields["confirm"] == "true" || fields["confirm"] == "True");
    object["client_secret"] = object["id"].get<std::string>() + "_secret";
    if (object["status"] == "succeeded") {
      object["latest_charge"] = "ch_" + id;
      object["amount_received"] = object["amount"];
    }
  }
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string stripe_error(ErrorKind error) {
  const auto body = [](const char* type, const char* message, const char* more = "") {
    return std::string(R"({"error":{"type":")") + type + R"(","message":")" + message + '"' + more +
           "}}";
  };
  if (error == ErrorKind::declined)
    return body("card_error", "declined",
                R"(,"code":"card_declined","decline_code":"generic_decline")");
  if (error == ErrorKind::conflict)
    return body("idempotency_error", "conflict", R"(,"code":"idempotency_key_in_use")");
  if (error == ErrorKind::key_mismatch) return body("idempotency_error", "key-mismatch");
  if (error == ErrorKind::invalid_request) return body("invalid_request_error", "invalid-request");
  return body("api_error", error == ErrorKind::server_error ? "server-error" : "unavailable");
}

}  // namespace idemsim::live
