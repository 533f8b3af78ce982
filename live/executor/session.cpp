#include "live/executor/session.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "live/executor/command_checks.hpp"
#include "live/servers/registry.hpp"

namespace idemsim::live {

Session::Session(const Plan& plan, const harness::Scenario& settings, std::uint32_t most_orders)
    : plan_(plan) {
  require_its_commands(plan.service);
  if (plan.service.is_a_file()) server_for(Service::database, plan.service).find_program();
  isolation_.emplace(plan.service, workspace_);
  if (!isolation_->opening().empty()) plan.say(isolation_->opening());
  workspace_.confinement.file_log = plan.file_log;
  if (!plan.in_real_time) workspace_.clock = &clock_;
  real_.emplace(settings, most_orders, plan, workspace_, clock_);
  real_->timekeeper.on_leap = [this](Leap leap) {
    for (OpenCase& open : open_) open.on_leap(leap);
  };
  real_->observer.on_unanswered = std::bind_front(&Session::note_unreachable, this);
  real_->on_event = [this](const Trace::Entry& entry) {
    for (OpenCase& open : open_) open.on_event(entry);
  };
  real_->on_call = [this](sim::Phase phase, const Call& call, sim::HostId caller) {
    for (OpenCase& open : open_) open.on_call(phase, call, caller);
    if (on_call) on_call(phase, call);
  };
}

Session::~Session() {
  name_what_was_unreachable();
  real_.reset();
  if (!keeps_logs && std::uncaught_exceptions() == 0) return;
  if (const std::string folder = workspace_.keep_logs(); !folder.empty())
    plan_.say("The logs are in " + folder);
}

// A service may wait for such a server until its start times out, so the cause is told at once.
void Session::note_unreachable(const std::string& address, const std::string& cause) {
  const auto matches = [&address](const std::string& pattern) {
    return address_matches(pattern, address);
  };
  if (std::ranges::any_of(plan_.service.ignore_unreachable, matches) ||
      !unreachable_.insert(address).second)
    return;
  if (!cause.empty())
    plan_.say(fmt::format("Nothing answers the service at {}: {}", address, cause));
  plan_.on_unreachable(cause.empty() ? address : fmt::format("{} ({})", address, cause));
}

void Session::note_what_was_unreachable() {
  for (const std::string& address : isolation_->blocked()) note_unreachable(address, "");
  for (const auto& [address, has_trusted] : real_->observer.has_trusted) {
    if (has_trusted) continue;
    note_unreachable(address,
                     "the service began TLS and sent no request. It may have a trust store of its "
                     "own, or need HTTP/2");
  }
}

void Session::name_what_was_unreachable() {
  note_what_was_unreachable();
  if (unreachable_.empty()) return;
  plan_.say(fmt::format("The service is isolated, and could not reach {}.",
                        fmt::join(unreachable_, ", ")));
}

// An instance that still waits for a dropped call mostly goes on after a reset, which is far
// quicker than a restart. Returns whether every instance has.
bool Session::release_the_hanging_calls() {
  using namespace std::chrono_literals;
  if (!real_->reset_silent_connections()) return false;
  const TrafficObserver& observer = real_->observer;
  const Time began = real_->world.now();
  bool has_recovered = false;
  real_->timekeeper.pace = Pace::quick();
  real_->timekeeper.note_the_script();
  real_->wait_until([&] {
    const Time now = real_->world.now();
    has_recovered = real_->is_stable() && !observer.activity.has_pending_call() &&
                    now - std::max(began, observer.activity.last) > 3s &&
                    observer.has_committed_everything();
    return has_recovered || now - began > (real_->timekeeper.moves() ? 2min : 10s);
  });
  return has_recovered;
}

bool Session::make_ready() {
  const bool may_recover = std::exchange(has_stalled_on_a_call_, false);
  if (release_the_hanging_calls() && may_recover) needs_a_restart_ = false;
  if (std::exchange(needs_a_new_database_, false)) {
    needs_a_restart_ = false;
    return real_->start_again_with_no_data();
  }
  if (std::exchange(needs_a_restart_, false) && !real_->abandon_all_records()) return false;
  return real_->restore_the_group();
}

void Session::begin(Case to_play) { open_.emplace_back(*real_, std::move(to_play)); }

std::optional<Partition> Session::free_partition() const {
  if (needs_a_restart_ || !real_->is_stable()) return std::nullopt;
  for (int number = 0; number < real_->scenario.kafka.partitions; ++number) {
    const auto occupies_it = [number](const OpenCase& open) {
      return open.progress().occupies(Partition{number});
    };
    if (std::ranges::none_of(open_, occupies_it)) return Partition{number};
  }
  return std::nullopt;
}

std::vector<PlayedCase> Session::wait(const std::function<bool()>& is_enough) {
  std::vector<PlayedCase> ended;
  const bool was_not_interrupted = real_->wait_until([&] {
    for (auto open = open_.begin(); open != open_.end(); ++open) {
      open->read_the_log();
      const std::optional<harness::Ending> ending = open->progress().ending();
      if (!ending) continue;
      needs_a_restart_ |= ending != harness::Ending::drained || !real_->is_stable();
      ended.push_back(open->finish(*ending));
      has_stalled_on_a_call_ = ended.back().has_left_a_call_hanging;
      // An invariant that is broken stays so, and would be held against every later case.
      needs_a_new_database_ |=
          !plan_.service.invariants.empty() &&
          (ending != harness::Ending::drained ||
           ended.back().state.result.find(Violation::broken_invariant) != nullptr);
      open_.erase(open);
      return true;
    }
    return is_enough && is_enough();
  });
  for (; !was_not_interrupted && !open_.empty(); open_.pop_front())
    ended.push_back(open_.front().finish(harness::Ending::interrupted));
  if (!ended.empty()) note_what_was_unreachable();
  return ended;
}

PlayedCase Session::play(Case to_play) {
  begin(std::move(to_play));
  return std::move(wait().front());
}

}  // namespace idemsim::live
