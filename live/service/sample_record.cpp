#include "live/service/sample_record.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "harness/format/json/readers.hpp"
#include "live/service/placeholders.hpp"

namespace idemsim::live {
namespace {

using harness::Value;

// Whether a field with this value has a name that ends in one of these, however its words are
// joined.
bool is_an_id_named(const Value& field, std::initializer_list<std::string_view> endings) {
  std::string name = boost::to_lower_copy(field.key);
  std::erase_if(name, boost::is_any_of("_-"));
  return (field.kind == Value::Kind::string || field.kind == Value::Kind::number) &&
         std::ranges::any_of(endings,
                             [&name](std::string_view ending) { return name.ends_with(ending); });
}

// The outermost one is the likeliest to be the record's own.
const Value* id_in(const Value& value, std::initializer_list<std::string_view> endings) {
  for (const Value& field : value.items) {
    if (is_an_id_named(field, endings)) return &field;
  }
  for (const Value& field : value.items) {
    if (const Value* found = id_in(field, endings)) return found;
  }
  return nullptr;
}

// The placeholder has the form of the sample's id, since the service may parse it.
std::string placeholder_like(const Value& id, bool is_of_the_event) {
  const auto has_only = [&id](const char* letters) {
    return id.text.find_first_not_of(letters) == id.text.npos;
  };
  if (id.kind == Value::Kind::number) return "{order_number}";
  if (id.text.size() == 36 && has_only("0123456789abcdefABCDEF-"))
    return is_of_the_event ? "{event_uuid}" : "{order_uuid}";
  if (id.text.size() == 24 && has_only("0123456789abcdef")) return "{order_object_id}";
  return is_of_the_event && !has_only("0123456789") ? "{event_id}" : "{order_id}";
}

// A service may take any of these ids for a sign that it has seen the record before.
void put_in_placeholders(Value& field, const Value& order_id, bool is_outermost) {
  for (Value& inner : field.items)
    put_in_placeholders(inner, order_id, field.key == "value" || field.key == "headers");
  if (field.kind != Value::Kind::string && field.kind != Value::Kind::number) return;
  const bool is_the_order =
      field.text == order_id.text &&
      (field.key == "key" || is_an_id_named(field, {"id", "key"}) || field.key == order_id.key);
  const bool is_the_event =
      is_an_id_named(field, {"eventid", "messageid"}) || (is_outermost && field.key == "id");
  if (is_the_order || is_the_event ||
      is_an_id_named(field, {"paymentid", "transactionid", "idempotencykey", "requestid", "sagaid",
                             "correlationid"})) {
    field.text = placeholder_like(field, is_the_event && !is_the_order);
    field.kind = Value::Kind::string;
    return;
  }
  for (const std::string& name : placeholders_in(field.text))
    boost::replace_all(field.text, "{" + name + "}", "{{" + name + "}");
}

}  // namespace

SampleRecord parse_sample_record(std::string_view text, const std::string& path) {
  const Value root = harness::parse_json(text, path);
  if (root.kind != Value::Kind::object)
    root.refuse("a sample is one record's value, which must be a JSON object");
  const auto is_of_a_record = [](const Value& member) {
    return std::ranges::count(harness::spellings("topic", "key", "headers", "value"), member.key) >
           0;
  };
  SampleRecord sample{.record = root};
  if (root.find("value") == nullptr || !std::ranges::all_of(root.items, is_of_a_record)) {
    sample.record.items = {root};
    sample.record.items.front().key = "value";
  } else if (const Value* topic = root.find("topic")) {
    sample.topic = harness::read_name(*topic);
    std::erase_if(sample.record.items, [](const Value& member) { return member.key == "topic"; });
  }

  const Value value = *sample.record.find("value");
  const Value* id = id_in(value, {"orderid", "ordernumber", "orderno", "orderuuid"});
  if (id == nullptr) id = id_in(value, {"paymentid", "transactionid"});
  if (id == nullptr) id = value.find("id");
  if (id == nullptr || !id->items.empty()) {
    value.refuse(
        "this does not look like an order, since no field has a name such as orderId, payment_id "
        "or id. "
        "Without --record, `idemsim new` writes a service file to fill in");
  }
  sample.id_field = id->key;
  put_in_placeholders(sample.record, *id, /*is_outermost=*/false);
  return sample;
}

}  // namespace idemsim::live
