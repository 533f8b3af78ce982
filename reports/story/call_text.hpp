// Puts a handler's calls, their replies and their errors into words.
#pragma once

#include <string>
#include <string_view>

#include "models/ledger/events.hpp"

namespace idemsim::reports {

std::string_view error_text(ErrorKind error);
/// A call as its caller would write it. `key` is empty for a call that has none, such as COMMIT.
std::string call_text(Operation operation, std::string_view key);
/// What a call that did not fail returned. SQL statements give their row count, as JDBC does.
std::string_view reply_text(const event::CallEnded& call);

}  // namespace idemsim::reports
