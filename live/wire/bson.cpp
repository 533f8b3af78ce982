#include "live/wire/bson.hpp"

#include <algorithm>

#include "base/input_error.hpp"

namespace idemsim::live {

Bson Bson::from_bytes(std::string_view bytes) {
  Bson document(
      bson_new_from_data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()));
  if (document.get() == nullptr)
    throw InputError("the proxy could not parse a document between the service and MongoDB");
  return document;
}

Bson Bson::from_json(const std::string& json, const std::string& what) {
  bson_error_t error{};
  Bson document(bson_new_from_json(reinterpret_cast<const std::uint8_t*>(json.data()),
                                   std::ssize(json), &error));
  if (document.get() == nullptr) throw InputError(what + error.message);
  return document;
}

std::string Bson::bytes() const {
  return {reinterpret_cast<const char*>(bson_get_data(get())), get()->len};
}

std::string Bson::json() const {
  const std::unique_ptr<char, void (*)(void*)> text(bson_as_relaxed_extended_json(get(), nullptr),
                                                    bson_free);
  return text ? text.get() : "";
}

bool Bson::find(const char* path, bson_iter_t& field) const {
  bson_iter_t top;
  return bson_iter_init(&top, get()) && bson_iter_find_descendant(&top, path, &field);
}

bool Bson::has(const char* path) const {
  bson_iter_t field;
  return find(path, field);
}

Bson Bson::document_at(const char* path) const {
  bson_iter_t field;
  return find(path, field) ? inside(field) : Bson();
}

std::string Bson::text_at(const char* path) const {
  bson_iter_t field;
  return find(path, field) && bson_iter_type(&field) == BSON_TYPE_UTF8
             ? bson_iter_utf8(&field, nullptr)
             : "";
}

std::int64_t Bson::number_at(const char* path) const {
  bson_iter_t field;
  return find(path, field) ? bson_iter_as_int64(&field) : 0;
}

Bson Bson::without(std::initializer_list<std::string_view> keys) const {
  Bson rest;
  for_each([&](const bson_iter_t& field) {
    if (std::ranges::count(keys, bson_iter_key(&field)) == 0)
      bson_append_iter(rest.get(), nullptr, 0, &field);
  });
  return rest;
}

Bson& Bson::add(const std::string& json) {
  bson_concat(get(), from_json(json).get());
  return *this;
}

void Bson::add_from(const Bson& other, const char* key) {
  bson_iter_t field;
  if (other.find(key, field)) bson_append_iter(get(), nullptr, 0, &field);
}

Bson Bson::inside(const bson_iter_t& field) {
  std::uint32_t size = 0;
  const std::uint8_t* bytes = nullptr;
  if (bson_iter_type(&field) == BSON_TYPE_DOCUMENT) bson_iter_document(&field, &size, &bytes);
  if (bson_iter_type(&field) == BSON_TYPE_ARRAY) bson_iter_array(&field, &size, &bytes);
  return bytes == nullptr ? Bson() : from_bytes({reinterpret_cast<const char*>(bytes), size});
}

}  // namespace idemsim::live
