// The part of the RealWorld that starts the servers and the instances, and starts them again.
#include <fstream>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/require.hpp"
#include "live/executor/clock_proof.hpp"
#include "live/executor/real_fault_injector.hpp"
#include "live/executor/real_world.hpp"
#include "live/executor/setup_error.hpp"
#include "live/servers/registry.hpp"
#include "live/stacks/start_up_scripts.hpp"

namespace idemsim::live {

using namespace std::chrono_literals;
using harness::ConsumerId;

LaunchOptions RealWorld::launch_for(const std::vector<std::string>& command,
                                    ConsumerId consumer) const {
  Placeholders addresses =
      addresses_for(scenario, consumer, endpoints_[index(consumer)].proxies, *database);
  const std::vector<std::uint16_t>& brokers = endpoints_[index(consumer)].brokers;
  for (std::size_t other = 1; other < brokers.size(); ++other)
    addresses["bootstrap_servers"] += fmt::format(",127.0.0.1:{}", brokers[other]);
  addresses["port"] = std::to_string(endpoints_[index(consumer)].free_port.number());
  LaunchOptions launch{.folder = plan.service.folder,
                       .variables = consumer_environment(scenario, plan.service, addresses),
                       .confinement = workspace.confinement,
                       .clock = workspace.clock};
  for (const harness::Value& file : plan.service.files) {
    const std::filesystem::path own = workspace.folder(fmt::format("files-{}", index(consumer))) /
                                      std::to_string(&file - plan.service.files.data());
    std::ofstream(own, std::ios::binary) << filled(file.text, addresses);
    const std::filesystem::path path = std::filesystem::canonical(plan.service.folder) / file.key;
    launch.confinement->substitutes.push_back(
        {path.lexically_normal(), own, /*may_be_missing=*/true});
  }
  for (const std::string& word : command)
    launch.command.push_back(plan.service.is_a_file() ? filled(word, addresses) : word);
  if (dispatcher_) launch.confinement->instance = std::to_string(index(consumer));
  if (authority_) authority_->make_trusted_by(launch);
  return launch;
}

// A JVM's second compiler would keep it busy for minutes, and the clock moves only while it is
// idle.
LaunchOptions RealWorld::launch_of_an_instance(ConsumerId consumer) const {
  LaunchOptions launch = launch_for(plan.service.command, consumer);
  launch.follows_as = ClockFollower::Kind::service;
  launch.variables.merge(inherited_variables(plan.service.inherit_env));
  launch.variables["JAVA_TOOL_OPTIONS"].insert(0, "-XX:TieredStopAtLevel=1 ");
  if (line_agent) line_agent->add_to(launch);
  // Python would keep what it prints in a buffer, and the story would get it late.
  launch.variables.try_emplace("PYTHONUNBUFFERED", "1");
  if (plan.service.is_a_file()) add_start_up_scripts(workspace.folder("scripts"), launch);
  return launch;
}

bool RealWorld::launch(const std::set<Service>& needed) {
  if (dispatcher_) authority_.emplace().write_trust_stores(workspace.folder("trust"));
  if (!start_servers(needed)) return false;
  for (const std::string& topic : plan.service.topics) kafka_client->wait_for_topic(topic);
  if (!run_setup()) return false;
  if (database->started()) database->log_statements();
  observer.topic.committed = kafka_client->committed();
  processes.emplace(world, [this](sim::Process& process) { return consumers.launch(process); });
  return true;
}

bool RealWorld::start(const std::set<Service>& needed) {
  if (!launch(needed)) return false;
  plan.say("Waiting for the consumers to form the group " + scenario.kafka.group);
  if (!wait_for_the_group() || !run_setup_after_start()) return false;
  if (!plan.in_real_time) why_in_real_time = try_the_clock(*this);
  if (!why_in_real_time.empty()) {
    plan.say(
        fmt::format("Playing in real time. idemsim cannot move the service's clock, because {}",
                    why_in_real_time));
    if (!wait_for_the_group()) return false;
  }
  if (timekeeper.moves()) timekeeper.mode = Timekeeper::Mode::steps_and_leaps;
  kafka_client->start_reading();
  sender_.emplace(observer, workspace, *kafka_client, *database, effects,
                  std::bind_front(&RealWorld::takes_records, this));
  producer_.emplace(world, std::bind_front(&OrderSender::send_over_the_network, &*sender_));
  injector = std::make_unique<RealFaultInjector>(*this, *producer_);
  zero_ = clock.now();
  return !is_interrupted();
}

bool RealWorld::start_servers(const std::set<Service>& needed) {
  plan.say("Waiting for the servers to start");
  std::vector<std::string> other_topics{plan.service.dead_letters_for(scenario)};
  for (const kafka::TopicSettings& topic : world.kafka.topics().all()) {
    if (!topic.dead_letters_of) other_topics.push_back(topic.name);
  }
  for (const Effect& effect : plan.service.effects)
    std::ranges::copy(effect.topics, std::back_inserter(other_topics));
  for (const auto& [name, event] : plan.service.events) other_topics.push_back(event.topic);
  const Duration longest = std::max<Duration>(3min, plan.time_to_join);
  const auto limit = Clock::now() + longest;
  return wait_until([&] {
    if (Clock::now() > limit)
      throw InputError(
          fmt::format("gave up waiting for the servers after {}, which a start timeout lengthens",
                      format_duration(longest)));
    const std::array ready{cluster->ready(), !needed.contains(Service::redis) || redis.ready(),
                           !needed.contains(Service::database) || database->ready()};
    if (std::ranges::count(ready, false) > 0) return false;
    if (!kafka_client) kafka_client.emplace(cluster->own_addresses(), scenario.kafka, other_topics);
    return !scenario.kafka.offsets_committed || commit_all_records();
  });
}

// No consumer is running yet, so the set-up command takes the first one's place at its proxies.
// The instances then start one at a time, since each may create the tables that are missing.
bool RealWorld::run_setup() {
  consumers.start_one_at_a_time = plan.service.is_a_file();
  const auto& [sql, command, after_start, each_order] = plan.service.setup;
  if (sql) database->execute(sql->text, sql->place);
  if (command.empty()) return true;
  plan.say("Running setup.command");
  LaunchOptions launch = launch_for(command, ConsumerId{0});
  launch.log = workspace.log("setup");
  const sim::HostId host = host_of(ConsumerId{0});
  setup_process_ = &world.spawn(host);
  ChildProcess child(launch);
  const auto limit = Clock::now() + plan.time_to_join;
  wait_until([&] { return !child.running() || Clock::now() > limit; });
  std::exchange(setup_process_, nullptr)->kill();
  observer.forget(host);
  observer.last_sender.clear();
  if (is_interrupted()) return false;
  const std::string what = plan.service.path + ": the command in setup.command ";
  if (child.running()) child.fail_with_log(what + "did not end in time");
  if (!child.succeeded()) child.fail_with_log(what + "failed");
  return true;
}

bool RealWorld::run_setup_after_start() {
  const std::optional<harness::Value>& sql = plan.service.setup.after_start;
  if (!plan.service.charge().from_contract && !plan.service.parked &&
      !wait_until([this] { return database->add_the_table_of_parked_orders(); }))
    return false;
  const auto limit = Clock::now() + plan.time_to_join;
  return !sql || wait_until([&] {
    if (Clock::now() > limit)
      sql->refuse("this SQL could not run, since the service keeps a table locked");
    return database->execute(sql->text, sql->place);
  });
}

bool RealWorld::start_again_with_no_data() {
  if (!abandon_all_records()) return false;
  effects.count_for_the_last_time(orders_added_);
  database->discard();
  redis.flush_all();
  if (!wait_until([this] { return database->ready(); }) || !run_setup()) return false;
  database->log_statements();
  return restore_the_group() && run_setup_after_start();
}

// The group must stay stable for a second, which lets each member fetch its committed offsets. If
// every consumer has joined some group and nothing more happens, there is no use in waiting on.
bool RealWorld::wait_for_the_group() {
  auto began = Clock::now();
  auto unstable = clock.now();
  bool is_steady = false;
  auto changed = began;
  std::vector<std::string> members;
  bool has_one_joined = false;
  const bool has_ended = wait_until([&] {
    const auto at = Clock::now();
    if (!is_stable() || consumers.running().size() < scenario.members) unstable = clock.now();
    is_steady = clock.now() - unstable > 1s;
    const std::vector<std::string> latest = observer.group.describe_members();
    if (consumers.start_one_at_a_time && members.empty() && !latest.empty() &&
        !std::exchange(has_one_joined, true))
      began = at;
    if (std::exchange(members, latest) != latest || consumers.is_one_starting()) changed = at;
    return is_steady || at - began > plan.time_to_join || (!zero_ && at - changed > 20s);
  });
  consumers.start_one_at_a_time = false;
  if (has_ended && is_steady) return true;
  if (!has_ended && (zero_ || was_signalled_ || !is_past_the_deadline())) return false;
  refuse_with_what_was_seen(
      *this,
      fmt::format("after {}, the consumers have not formed the group \"{}\" on the topic {}",
                  format_duration(std::chrono::floor<std::chrono::seconds>(Clock::now() - began)),
                  scenario.kafka.group, scenario.kafka.topic));
}

bool RealWorld::restore_the_group() {
  timekeeper.pace = Pace::quick();
  back_offs_.clear();
  bool has_started_one = false;
  for (std::uint32_t member = 0; member < scenario.members; ++member)
    has_started_one = processes->start(ConsumerId{member}) || has_started_one;
  return !has_started_one && is_stable() ? wait_until([] { return true; }) : wait_for_the_group();
}

// A consumer that had exited may start again meanwhile, so each try kills whichever are running.
bool RealWorld::abandon_all_records() {
  const auto began = Clock::now();
  auto next_try = clock.now();
  return wait_until([&] {
    if (clock.now() < next_try) return false;
    if (Clock::now() - began > plan.time_to_join)
      throw InputError("the group's offsets could not be moved past a record that is stuck");
    next_try = clock.now() + 200ms;
    for (const sim::HostId host : consumers.running()) {
      leave_the_group_for(host);
      processes->crash(*harness::consumer_on(host), std::nullopt, /*vanishes=*/false);
    }
    sync_with_world();
    return commit_all_records();
  });
}

bool RealWorld::commit_all_records() {
  for (TopicObserver& topic : observer.topics) {
    kafka::Positions ends;
    for (int number = 0; number < topic.partitions(); ++number)
      ends.push_back({Partition{number}, topic.end(Partition{number})});
    if (!ends.empty() && !kafka_client->set_offsets(topic.listener, ends)) return false;
    for (const auto& [partition, end] : ends) topic.committed[index(partition)] = end;
  }
  return true;
}

}  // namespace idemsim::live
