#include "harness/campaign/campaign.hpp"

#include <cstdlib>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/spec/limits.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::cli {
namespace {

using reports::Json;
using reports::Shard;

std::uint32_t number_in(const std::string& text, const std::string& source, std::int64_t least,
                        std::int64_t most) {
  return static_cast<std::uint32_t>(
      harness::read_integer(harness::flag_value(text, source), least, most));
}

// In this order, since mpirun may itself run in a Slurm job, and each task of an array has rank 0.
Shard shard_from_environment(const harness::Value& flag) {
  const auto variable = [](const char* name) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has started.
    return name == nullptr ? nullptr : std::getenv(name);
  };
  for (const auto& [rank, size, first] :
       {std::array<const char*, 3>{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_TASK_MIN"},
        {"SLURM_PROCID", "SLURM_NTASKS"}}) {
    if (variable(rank) == nullptr || variable(size) == nullptr) continue;
    const std::uint32_t count = number_in(variable(size), size, 1, harness::limits::shards);
    const std::uint32_t least =
        variable(first) == nullptr ? 0 : number_in(variable(first), first, 0, INT32_MAX);
    return {number_in(variable(rank), rank, least, least + count - 1) - least + 1, count};
  }
  flag.refuse(
      "neither Open MPI nor Slurm has set a rank; start this under mpirun or srun, or give I/N");
}

Shard shard_of(const Invocation& call) {
  const auto flag = call.value("shard");
  if (!flag) return {};
  if (flag->text == "auto") return shard_from_environment(*flag);
  const std::size_t slash = flag->text.find('/');
  if (slash == std::string::npos) flag->refuse("expected I/N, such as 1/4, or auto");
  const std::uint32_t count =
      number_in(flag->text.substr(slash + 1), "--shard", 1, harness::limits::shards);
  return {number_in(flag->text.substr(0, slash), "--shard", 1, count), count};
}

}  // namespace

Keeper::Keeper(const Invocation& call, const Json& plan, const std::string& fingerprint)
    : shard_(shard_of(call)) {
  const auto path = call.value("db");
  if (!path) return;
  store_.emplace(boost::replace_all_copy(path->text, "{shard}", std::to_string(shard_.number)),
                 reports::Store::Open::or_create);
  campaign_ = store_->begin({0, fingerprint, IDEMSIM_VERSION, plan});
  recalled_ = store_->pieces(campaign_);
}

// Each round starts one shard further on, so that no shard gets one strategy's column.
bool Keeper::is_mine(std::uint64_t piece) const {
  return (piece + piece / shard_.count) % shard_.count == shard_.number - 1;
}

const std::string* Keeper::recall(const std::string& key) const {
  const auto found = recalled_.find(key);
  return found == recalled_.end() ? nullptr : &found->second;
}

void Keeper::record(const std::string& key, std::string json) {
  unsaved_.emplace(key, std::move(json));
  if (Clock::now() - last_save_ > std::chrono::milliseconds(500))
    save(merging_ ? std::vector<Shard>() : std::vector{shard_});
}

void Keeper::save(const std::vector<Shard>& shards) {
  if (store_) store_->save(campaign_, unsaved_, shards, {});
  saved_.merge(unsaved_);
  unsaved_.clear();
  last_save_ = Clock::now();
}

void Keeper::adopt(reports::Store::Pieces pieces, const std::vector<Shard>& shards) {
  merging_ = true;
  unsaved_ = std::move(pieces);
  save(shards);
  recalled_.merge(saved_);
}

void Keeper::settle(bool finished) {
  shard_.finished = finished;
  save({shard_});
  recalled_.merge(saved_);
}

void Keeper::keep_result(const Json& document) {
  if (store_) store_->save(campaign_, unsaved_, {}, document);
}

Json conduct(const Invocation& call, const studies::Study& study, const Delivery& delivery) {
  if (call.has("shard") && !call.has("db"))
    call.value("shard")->refuse("this needs --db FILE, to keep the shard's results in");
  const Json plan = study.plan();
  Keeper keeper(call, plan, call.has("db") ? study.fingerprint() : "");
  study.conduct(keeper, call.jobs());
  keeper.settle(true);
  const auto& [number, count, finished] = keeper.shard();
  if (count > 1) {
    call.out
        << (delivery.format() == "json"
                ? reports::finished({{"format", reports::result_format},
                                     {"complete", false},
                                     {"shard", number},
                                     {"shards", count}})
                : fmt::format(
                      "Shard {} of {} is done. `idemsim merge` joins the shards into a report.\n",
                      number, count));
    return {};
  }
  Json document = studies::assemble(plan, keeper);
  keeper.keep_result(document);
  return document;
}

void deliver_story(const Invocation& call, const Delivery& delivery, const Subject& subject,
                   const harness::RunResult& result, Json document) {
  const harness::Scenario& scenario = subject.scenario;
  if (call.has("db") || (delivery.format() != "text" && delivery.format() != "json")) {
    harness::SimulatedExecutor executor;
    document.update(
        studies::story_of(executor, scenario, result,
                          reports::run_command(subject.file.source(), subject.overrides)));
    document["title"] = fmt::format("{} under {}", scenario.name, scenario.strategy.name);
    document["verdict"] = harness::name_of(result.verdict);
  }
  if (call.has("db")) {
    Keeper keeper(call, {{"kind", document.at("kind")}},
                  studies::fingerprint_of(reports::text_in(document, "kind") +
                                          studies::contents_of(subject.file, subject.overrides)));
    keeper.record(
        "0", reports::compact({{"scenario", scenario.name},
                               {"strategy", scenario.strategy.name},
                               {"charge", harness::name_of(scenario.charge)},
                               {"runs", Json::array({studies::row_of(scenario.seed, result)})}}));
    keeper.keep_result(document);
  }
  delivery.send(document);
}

}  // namespace idemsim::cli
