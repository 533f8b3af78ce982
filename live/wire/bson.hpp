// A BSON document of libbson's, as a value.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>

#include <bson/bson.h>

namespace idemsim::live {

class Bson {
 public:
  Bson() : Bson(bson_new()) {}
  /// Throws an InputError if the bytes are no document.
  static Bson from_bytes(std::string_view bytes);
  /// Reads MongoDB's Extended JSON. Throws an InputError that begins with `what` if that fails.
  static Bson from_json(const std::string& json, const std::string& what = "");

  bson_t* get() const { return document_.get(); }
  std::string bytes() const;
  std::string json() const;

  /// A dot in the path leads into a field.
  bool has(const char* path) const;
  /// These three are empty or zero if the field is missing or of another type.
  Bson document_at(const char* path) const;
  std::string text_at(const char* path) const;
  std::int64_t number_at(const char* path) const;
  Bson without(std::initializer_list<std::string_view> keys) const;
  /// Adds the fields of a document in JSON.
  Bson& add(const std::string& json);
  /// Adds the field of `other` that has this key, if there is one.
  void add_from(const Bson& other, const char* key);

  /// Calls `visit` with an iterator at each field.
  template <class Visit>
  void for_each(Visit visit) const {
    bson_iter_t field;
    for (bool more = bson_iter_init(&field, get()); more && bson_iter_next(&field);) visit(field);
  }
  /// The value of a field that holds a document or an array. Any other gives an empty document.
  static Bson inside(const bson_iter_t& field);

 private:
  bool find(const char* path, bson_iter_t& field) const;
  explicit Bson(bson_t* document) : document_(document) {}

  struct Destroy {
    void operator()(bson_t* document) const { bson_destroy(document); }
  };
  // The name bson_t has an alignment, which a template's argument cannot keep.
  std::unique_ptr<_bson_t, Destroy> document_;
};

}  // namespace idemsim::live
