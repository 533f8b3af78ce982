// Random Lua handlers and small worlds for them, for use inside a RapidCheck property.
#pragma once

#include <string>
#include <vector>

namespace idemsim::test {

/// A common way to charge, often with a habit that shows only after many attempts: it counts them,
/// reads the clock or draws a random number, and then gives up or charges again.
std::string arbitrary_handler();

/// Settings for the baseline scenario, as --set takes them. Their time limits are minutes long, so
/// that a search can outlast them and still play every retry.
std::vector<std::string> arbitrary_settings();

}  // namespace idemsim::test
