// Connects a command to a campaign: the flags --db and --shard, and what they do.
#pragma once

#include <optional>
#include <utility>

#include "cli/output.hpp"
#include "harness/campaign/campaign.hpp"
#include "harness/search/search_unit.hpp"
#include "reports/data/stored.hpp"

namespace idemsim::cli {

inline constexpr Flag db_flag{
    "db", "FILE",
    "Save the results in this SQLite store. If the store has part of the same command's work, "
    "resume from there. {shard} in the name stands for the shard's number"};
inline constexpr Flag shard_flag{"shard", "I/N",
                                 "Run only share I of N, counted from 1, for `idemsim merge` to "
                                 "join. \"auto\" takes I and N from Open MPI or Slurm"};

/// The campaign that --db and --shard ask for. `make_plan` is called only with --db.
template <class MakePlan>
harness::Campaign open_campaign(const Invocation& call, MakePlan make_plan) {
  const auto shard_given = call.value("shard");
  const harness::Shard shard = shard_given ? harness::read_shard(*shard_given) : harness::Shard();
  const auto path = call.value("db");
  if (!path) return harness::Campaign(shard);
  harness::Campaign campaign(shard, path->text, make_plan(), reports::runs_in_unit);
  // A shard's only result is its store. Any other command still has a verdict to give.
  if (shard.count == 1) {
    campaign.on_write_error = [&call](const std::string& error) {
      call.failed_writes.push_back(error);
    };
  }
  return campaign;
}

template <class Unit>
Unit read_unit(const std::string& json) {
  return reports::reading_store("the results store",
                                [&json] { return reports::from_stored<Unit>(json); });
}

template <class Unit>
harness::CampaignJournal<Unit> journal_of(harness::Campaign& campaign) {
  return {campaign, reports::to_stored<Unit>, read_unit<Unit>};
}

template <class Result>
void save_result(harness::Campaign& campaign, const Result& result) {
  if (campaign.has_store()) campaign.save_result(reports::stored_result(result));
}

void report_finished_shard(const Invocation& call, const Output& output,
                           const harness::Shard& shard);

/// Runs a comparison or a sweep. If this process is one of several shards, there is no result yet,
/// and the user is told so.
template <class Result>
std::optional<Result> run_study(const Invocation& call, const studies::Study<Result>& study,
                                const Output& output) {
  if (const auto shard = call.value("shard"); shard && !call.has("db"))
    shard->refuse("this needs --db FILE, to save the shard's results in");
  const std::vector<studies::TrialSlot> slots = studies::slots_of(study.trials);
  harness::Campaign campaign = open_campaign(call, [&study] { return reports::plan_of(study); });
  auto journal = journal_of<studies::TrialUnit>(campaign);
  auto units = studies::run_trials(study.trials, &journal, call.jobs());
  campaign.end_shard(/*finished=*/true);
  if (!units || campaign.shard().count > 1) {
    report_finished_shard(call, output, campaign.shard());
    return std::nullopt;
  }
  Result result = studies::assemble(study.heading, slots, std::move(*units));
  save_result(campaign, result);
  return result;
}

std::string title_of_run(const harness::Scenario& scenario);
studies::Story story_of_run(const LoadedScenario& loaded, const harness::RunResult& result,
                            std::optional<studies::CheckedFix> fix);

/// Saves and writes the report of `run` or `explain`. The caller sets the kind, the text, the
/// JSON and the fix of `document`, and this function adds the rest.
void write_run_document(const Invocation& call, const Output& output, const LoadedScenario& loaded,
                        const harness::RunResult& result, reports::RunDocument document);

}  // namespace idemsim::cli
