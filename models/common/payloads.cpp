#include "models/common/payloads.hpp"

#include <algorithm>
#include <utility>

#include "base/index.hpp"
#include "sim/hash.hpp"

namespace idemsim {
namespace {

std::uint64_t hash_of_fields(const std::optional<Row>& row) {
  if (!row) return 0;
  std::uint64_t hash = 1;
  for (const auto& [name, text] : row->fields())
    hash = sim::key_of(hash, sim::hash_text(name), sim::hash_text(text));
  return hash;
}

std::uint64_t hash_of_contents(const Contents& contents) {
  return sim::key_of(contents.key ? sim::hash_text(*contents.key) : 0,
                     hash_of_fields(contents.value), hash_of_fields(contents.headers));
}

}  // namespace

ContentsId Payloads::add(ContentsId base, Contents changes) {
  if (!changes.key && !changes.value && !changes.headers) return base;
  const Contents& old = all_[index(base)];
  if (!changes.key) changes.key = old.key;
  if (!changes.value) changes.value = old.value;
  if (!changes.headers) changes.headers = old.headers;
  const auto [known, is_new] =
      by_hash_.try_emplace(hash_of_contents(changes), static_cast<ContentsId>(all_.size()));
  if (is_new) all_.push_back(std::move(changes));
  return known->second;
}

void Payloads::fill_in(Record& record, ContentsId contents) const {
  for (const auto& [name, text] : defaults.fields()) {
    if (std::ranges::count(record.value.fields(), name, &Row::Field::first) == 0)
      record.value.set(name, text);
  }
  const auto& [key, value, headers] = all_[index(contents)];
  if (key) record.key = *key;
  if (value) record.value = *value;
  if (headers) record.headers = *headers;
}

std::optional<std::string> Payloads::key_of(ContentsId contents) const {
  return all_[index(contents)].key;
}

std::uint64_t Payloads::hash_of(ContentsId contents) const {
  return contents == ContentsId::none ? 0 : hash_of_contents(all_[index(contents)]);
}

}  // namespace idemsim
