// Short descriptions that studies keep in their results.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/search/search.hpp"
#include "strategies/catalogue/guarantees.hpp"

namespace idemsim::reports {

/// How the consumer commits offsets, and what it does with a record that keeps failing.
std::string client_of(const kafka::ClientSettings& client);

/// Which attempts of a retried call an exhaustive search adds faults to.
std::string retry_bound_text();
/// What a search of several faults assumes, in order to leave out scripts that repeat others.
std::string merging_bound_text();
/// The retry policy, the back-off and the timeouts, each as a clause. With `usage`, a service that
/// was never called is left out.
std::vector<std::string> consumer_settings_of(const harness::Scenario& scenario,
                                              const std::optional<Usage>& usage = {});

/// Turns a list of faults such as "all,-crash,-redis" into "all but crash, redis".
std::string survived_faults(std::string_view faults);

/// As `survived_faults` for the stalls, and whether a declined card causes one.
std::string faults_without_a_stall(const strategies::Guarantee& guarantee);

/// The time limit within which the guarantee holds, such as "ttl". Empty if there is none.
std::string_view horizon_of(const strategies::Guarantee& guarantee);

/// Such as "after db-insert", or "after db-insert 2" for the second INSERT of one delivery.
std::string label_of(const harness::CrashWindow& window);

}  // namespace idemsim::reports
