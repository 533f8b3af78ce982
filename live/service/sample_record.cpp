#include "live/service/sample_record.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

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
template <class Fits>
const Value* field_that(Fits fits, const Value& value) {
  const auto outermost = std::ranges::find_if(value.items, fits);
  if (outermost != value.items.end()) return &*outermost;
  for (const Value& field : value.items) {
    if (const Value* found = field_that(fits, field)) return found;
  }
  return nullptr;
}

// Empty if the text has none.
std::string uuid_in(std::string_view text) {
  constexpr std::string_view form = "00000000-0000-0000-0000-000000000000";
  const auto fits = [](unsigned char letter, char wanted) {
    return wanted == '-' ? letter == '-' : std::isxdigit(letter) != 0;
  };
  const auto found = std::ranges::search(text, form, fits);
  return {found.begin(), found.end()};
}

bool is_a_placeholder_for_the_order(const std::string& name) {
  return std::ranges::count(order_placeholders, name) > 0 && name.starts_with("order_");
}

bool has_a_placeholder_for_the_order(const Value& field) {
  return std::ranges::any_of(placeholders_in(field.text), is_a_placeholder_for_the_order);
}

// Its text is only the id, which may be a part of the field's. If the user has marked the field
// with a placeholder, the text is empty.
std::optional<Value> order_id_in(const Value& value) {
  const auto named = [&value](std::initializer_list<std::string_view> endings) {
    return field_that([endings](const Value& field) { return is_an_id_named(field, endings); },
                      value);
  };
  const auto with_text = [](Value field, std::string text) {
    field.text = std::move(text);
    return field;
  };
  if (const Value* marked = field_that(has_a_placeholder_for_the_order, value))
    return with_text(*marked, "");
  for (const Value* id : {named({"orderid", "ordernumber", "orderno", "orderuuid"}),
                          named({"paymentid", "transactionid", "transferid"}), value.find("id")}) {
    if (id != nullptr && (id->kind == Value::Kind::string || id->kind == Value::Kind::number))
      return *id;
  }
  const Value* other =
      field_that([](const Value& field) { return !uuid_in(field.text).empty(); }, value);
  if (other != nullptr) return with_text(*other, uuid_in(other->text));
  // A word such as "paid" ends in the same letters.
  other = field_that(
      [](const Value& field) {
        return is_an_id_named(field, {"id"}) &&
               (field.key.ends_with("_id") || !field.key.ends_with("id"));
      },
      value);
  return other == nullptr ? std::nullopt : std::optional(*other);
}

// The placeholder has the form of the sample's id, since the service may parse it.
std::string placeholder_like(const Value& id, bool is_of_the_event) {
  const auto has_only = [&id](const char* letters) {
    return id.text.find_first_not_of(letters) == id.text.npos;
  };
  if (id.kind == Value::Kind::number) return "{order_number}";
  if (!id.text.empty() && uuid_in(id.text) == id.text)
    return is_of_the_event ? "{event_uuid}" : "{order_uuid}";
  if (id.text.size() == 24 && has_only("0123456789abcdef")) return "{order_object_id}";
  return is_of_the_event && !has_only("0123456789") ? "{event_id}" : "{order_id}";
}

// A service may take any of these ids for a sign that it has seen the record before.
void put_in_placeholders(Value& field, const Value& order_id, bool is_outermost) {
  for (Value& inner : field.items)
    put_in_placeholders(inner, order_id, field.key == "value" || field.key == "headers");
  if (field.kind != Value::Kind::string && field.kind != Value::Kind::number) return;
  if (has_a_placeholder_for_the_order(field)) return;
  const bool is_the_order =
      !field.text.empty() && field.text == order_id.text &&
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
  for (const std::string& name : placeholders_in(field.text)) {
    if (std::ranges::count(order_placeholders, name) == 0)
      boost::replace_all(field.text, "{" + name + "}", "{{" + name + "}");
  }
  // A shorter id could be a part of another text by chance.
  constexpr std::size_t least_size = 8;
  if (field.kind == Value::Kind::string && order_id.text.size() >= least_size) {
    const bool is_a_number = order_id.kind == Value::Kind::number;
    boost::replace_all(field.text, order_id.text,
                       is_a_number ? "{order_id}" : placeholder_like(order_id, false));
  }
}

}  // namespace

SampleRecord parse_sample_record(std::string_view text, const std::string& path) {
  const Value root = harness::parse_json(text, path);
  if (root.kind != Value::Kind::object)
    root.refuse(
        R"(a sample is one record's value, which must be a JSON object. For Avro or Protobuf, give {"value_from": ["./encode", "{order_id}"]})");
  const auto is_of_a_record = [](const Value& member) {
    return std::ranges::count(harness::spellings("topic", "key", "headers", "value", "value_from"),
                              member.key) > 0;
  };
  SampleRecord sample{.record = root};
  const bool has_a_value = root.find("value") != nullptr || root.find("value_from") != nullptr;
  if (!has_a_value || !std::ranges::all_of(root.items, is_of_a_record)) {
    sample.record.items = {root};
    sample.record.items.front().key = "value";
  } else if (const Value* topic = root.find("topic")) {
    sample.topic = harness::read_name(*topic);
    std::erase_if(sample.record.items, [](const Value& member) { return member.key == "topic"; });
  }

  const Value* command = sample.record.find("value_from");
  const Value value = command != nullptr ? *command : *sample.record.find("value");
  const std::optional<Value> id = order_id_in(value);
  if (!id) {
    value.refuse(
        "this does not look like an order, since no field has a UUID, or a name such as orderId, "
        "payment_id "
        "or id. Write {order_id} or {order_uuid} into a field that the service passes on");
  }
  sample.id_field = id->key.empty() ? value.key : id->key;
  put_in_placeholders(sample.record, *id, /*is_outermost=*/false);
  return sample;
}

}  // namespace idemsim::live
