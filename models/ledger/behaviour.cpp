#include "models/ledger/behaviour.hpp"

#include <algorithm>

#include "sim/hash.hpp"

namespace idemsim {

std::uint64_t shape_of(std::string_view text) {
  if (text.size() == 1) return sim::hash_text(text);
  std::uint64_t shape = 0;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" :/,;=|"));
    if (word.find_first_of("0123456789") == std::string_view::npos)
      shape = sim::key_of(shape, sim::hash_text(word));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return shape;
}

std::uint64_t shape_of(const Row& row) {
  std::uint64_t shape = 0;
  for (const auto& [name, value] : row.fields())
    shape += sim::key_of(shape_of(name), shape_of(value));
  return shape;
}

void Behaviour::note_stored(PaymentId order, std::uint64_t shape) {
  features_.insert(shape);
  Stored& stored = stored_[order];
  if (shapes_.emplace(order, shape).second) stored.sum += shape;
  stored.latest = shape;
}

std::uint64_t Behaviour::stored_for(PaymentId order) const {
  const auto found = stored_.find(order);
  return found == stored_.end() ? 0 : sim::key_of(found->second.sum, found->second.latest);
}

}  // namespace idemsim
