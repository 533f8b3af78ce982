// The small edits of a Lua handler that may remove a failure. They are of a few general kinds, and
// each is offered wherever it fits. Most make the handler no better, which only a run can tell.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/common/operation.hpp"
#include "studies/edits/edited_source.hpp"

namespace idemsim::studies {

struct Edit {
  /// In the order in which they are tried.
  enum class Kind : std::uint8_t {
    wait,
    key,
    transaction,
    condition,
    rethrow,
    retry,
    logic,
    remove,
    move,
    /// These two work around a failure wherever its cause lies.
    gateway_answers,
    park,
  };

  Kind kind{};
  /// A clause in the imperative, such as "give the charge an idempotency key".
  std::string advice;
  /// The line that it changes, and that of the call whose behaviour it changes.
  int line = 0;
  int call_line = 0;
  std::vector<Replacement> replacements;

  bool only_works_around() const { return kind >= Kind::gateway_answers; }
};

/// In order of kind. None of them touches an invariant, or removes a charge, an effect or a send.
/// `source` must have compiled. A file of more than 1,000 lines gets none.
std::vector<Edit> edits_of(std::string_view source, ChargeKind charge);

}  // namespace idemsim::studies
