#include "live/wire/mongodb_messages.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "live/wire/fields.hpp"

namespace idemsim::live {
namespace {

constexpr std::size_t mongodb_header_size = 16;
constexpr std::int32_t op_reply = 1;
constexpr std::int32_t op_query = 2004;
constexpr std::int32_t op_msg = 2013;
/// MongoDB refuses a document that is nested more deeply.
constexpr int deepest_document = 200;

std::int32_t opcode_of(std::string_view message) {
  return Reader(message.substr(12)).little_endian<std::int32_t>();
}

// A document and a sequence both begin with their own size.
std::string_view take_sized(Reader& in) {
  return in.take(std::max(Reader(in).little_endian<std::uint32_t>(), 4U));
}

// Java's driver has long written a UUID with the bytes of each half reversed.
void add_binary_clue(const bson_iter_t& field, Clues& clues) {
  bson_subtype_t subtype{};
  std::uint32_t size = 0;
  const std::uint8_t* data = nullptr;
  bson_iter_binary(&field, &subtype, &size, &data);
  std::string bytes(data, data + size);
  clues.numbers.push_back(bytes);
  if (subtype != BSON_SUBTYPE_UUID_DEPRECATED || size != 16) return;
  std::reverse(bytes.begin(), bytes.begin() + 8);
  std::reverse(bytes.begin() + 8, bytes.end());
  clues.numbers.push_back(bytes);
}

// An order's id may be a field's name too, as in a map of the events that have been handled.
void add_clues_in(const Bson& document, Clues& clues, int depth) {
  document.for_each([&](const bson_iter_t& field) {
    const bson_type_t type = bson_iter_type(&field);
    if (const std::string_view key = bson_iter_key(&field); key.size() > 8)
      clues.numbers.emplace_back(key);
    if (type == BSON_TYPE_UTF8) clues.texts.emplace_back(bson_iter_utf8(&field, nullptr));
    if (type == BSON_TYPE_INT32 || type == BSON_TYPE_INT64)
      clues.numbers.push_back(std::to_string(bson_iter_as_int64(&field)));
    if (type == BSON_TYPE_DOUBLE) clues.numbers.push_back(fmt::to_string(bson_iter_double(&field)));
    if (type == BSON_TYPE_BINARY) add_binary_clue(field, clues);
    if (type == BSON_TYPE_OID)
      clues.numbers.emplace_back(reinterpret_cast<const char*>(bson_iter_oid(&field)->bytes), 12);
    if (depth < deepest_document) add_clues_in(Bson::inside(field), clues, depth + 1);
  });
}

std::string shape_of_document(const Bson& document, int depth) {
  std::string fields;
  document.for_each([&](const bson_iter_t& field) {
    const std::string key = bson_iter_key(&field);
    const bool is_an_item = key.find_first_not_of("0123456789") == key.npos;
    if (is_an_item && !fields.empty()) return;
    const std::string inner =
        depth < deepest_document ? shape_of_document(Bson::inside(field), depth + 1) : "";
    fields += (fields.empty() ? "" : ", ") +
              (is_an_item ? inner : without_ids(key) + (inner.empty() ? "" : " {" + inner + "}"));
  });
  return fields;
}

}  // namespace

std::size_t mongodb_message_size(std::string_view bytes) {
  if (bytes.size() < mongodb_header_size) return 0;
  const std::size_t size =
      std::max<std::size_t>(Reader(bytes).little_endian<std::uint32_t>(), mongodb_header_size);
  return size <= bytes.size() ? size : 0;
}

bool begins_a_mongodb_request(std::string_view bytes) {
  return bytes.size() >= mongodb_header_size &&
         (opcode_of(bytes) == op_query || opcode_of(bytes) == op_msg);
}

MongodbMessage::MongodbMessage(std::string_view message) : header(message.substr(4, 12)) {
  constexpr std::uint32_t has_a_checksum = 1;
  constexpr std::uint32_t more_to_come = 2;
  const std::string_view rest = message.substr(mongodb_header_size);
  Reader in(rest);
  const auto flags = in.little_endian<std::uint32_t>();
  const std::int32_t opcode = opcode_of(message);
  if (opcode == op_query || opcode == op_reply) {
    if (opcode == op_query) in.c_string();
    in.take(opcode == op_query ? 8 : 16);
    lead = rest.substr(0, rest.size() - in.left());
    body = Bson::from_bytes(take_sized(in));
    return;
  }
  if (opcode != op_msg)
    throw InputError(
        fmt::format("the service's MongoDB driver is too old: it sends the opcode {}, which "
                    "MongoDB 5.1 dropped",
                    opcode));
  expects_no_reply = (flags & more_to_come) != 0;
  lead = little_endian_bytes_of(flags & more_to_come) + '\0';
  while (in.left() > ((flags & has_a_checksum) != 0 ? 4 : 0)) {
    if (in.number<std::uint8_t>() == 0) {
      body = Bson::from_bytes(take_sized(in));
    } else {
      sequences.append(1, '\1').append(take_sized(in));
    }
  }
}

std::string MongodbMessage::bytes() const {
  const std::string rest = header + lead + body.bytes() + sequences;
  return little_endian_bytes_of(static_cast<std::uint32_t>(rest.size() + 4)) + rest;
}

std::string MongodbMessage::command() const {
  bson_iter_t first;
  return bson_iter_init(&first, body.get()) && bson_iter_next(&first) ? bson_iter_key(&first) : "";
}

Bson MongodbMessage::whole() const {
  Bson all = body.without({});
  for (Reader in(sequences); in.left() > 0;) {
    in.take(1);
    Reader sequence(take_sized(in).substr(4));
    const std::string name(sequence.c_string());
    const Bson items;
    for (int place = 0; sequence.left() > 0; ++place)
      bson_append_document(items.get(), std::to_string(place).c_str(), -1,
                           Bson::from_bytes(take_sized(sequence)).get());
    bson_append_array(all.get(), name.c_str(), -1, items.get());
  }
  return all;
}

void add_clues_in(const Bson& document, Clues& clues) { add_clues_in(document, clues, 0); }

std::string shape_of_document(const Bson& document) { return shape_of_document(document, 0); }

}  // namespace idemsim::live
