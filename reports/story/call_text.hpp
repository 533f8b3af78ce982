// Puts a handler's calls, their replies and their errors into words.
#pragma once

#include <string>
#include <string_view>

#include "models/ledger/events.hpp"

namespace idemsim::reports {

std::string_view error_text(ErrorKind error);
/// A call as its caller would write it. `key` is empty for a call that has none, such as COMMIT.
std::string call_text(Operation operation, std::string_view key, const CallData& data);
/// What a call that did not fail read or wrote, or else its row count, as JDBC gives it.
std::string reply_text(const event::CallEnded& call, const CallData& data);
/// What a write did to the row, such as "status PAID becomes ERROR". Empty if it has no fields.
std::string change_text(const CallData& data);

}  // namespace idemsim::reports
