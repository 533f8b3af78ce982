// What the playground's page can ask of the engine. playground/page/engine.js declares the forms of
// the requests and the replies.
#pragma once

#include <functional>
#include <string>

namespace idemsim::playground {

/// A request has one or more replies, each a line of JSON. A failure is a reply of the kind
/// "error".
void answer(const std::string& request, const std::function<void(const std::string&)>& reply);

}  // namespace idemsim::playground
