#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/campaign.hpp"
#include "cli/campaign_kinds.hpp"
#include "reports/data/json.hpp"

namespace idemsim::cli {
namespace {

void report_missing_shards(const Invocation& call, const Output& output,
                           const std::vector<std::string>& missing) {
  const std::string sentence = fmt::format(
      "INCONCLUSIVE: these shards are missing or unfinished: {}. Run each again with its --db, "
      "and then merge.",
      fmt::join(missing, ", "));
  if (output.format() != "json") {
    call.out << hanging("", sentence);
    return;
  }
  call.warn({sentence});
  call.out << reports::missing_shards_json(missing);
}

// No result may rest on the runs of two builds.
void keep_builds_apart(const Invocation& call, const CampaignKind& kind,
                       harness::ShardStores& stores) {
  if (stores.plan.build == harness::program_build()) return;
  const std::string fact = written_by_another_build(call.operands.front(), stores.plan);
  if (kind.plan_again == nullptr) {
    call.warn(
        {fact + ". The report shows that build's results; run the shards again for this build's"});
    return;
  }
  call.warn({fact + ". Its runs are not used, so the whole search is run again by this build"});
  stores.plan = kind.plan_again(stores.plan.json);
  stores.units.clear();
}

Exit merge_stores(const Invocation& call) {
  harness::ShardStores stores = harness::read_shard_stores(call.operands);
  const std::string& first_path = call.operands.front();
  const CampaignKind& kind = campaign_kind(stores.plan.kind, first_path);
  if (kind.merge == nullptr)
    throw InputError(first_path +
                     ": this store holds one run, which has no shards; try `idemsim report`");
  const Output output(call, kind.formats);
  keep_builds_apart(call, kind, stores);
  harness::Campaign campaign = open_campaign(call, [&stores] { return stores.plan; });
  const std::vector<std::string> missing =
      harness::missing_among(campaign.merge(std::move(stores.units), std::move(stores.shards)));
  if (missing.empty()) return kind.merge(stores.plan.json, campaign, call.jobs(), output);
  report_missing_shards(call, output, missing);
  return Exit::inconclusive;
}

Exit execute_merge(const Invocation& call) {
  return reports::reading_store("one of the stores", [&call] { return merge_stores(call); });
}

}  // namespace

Command merge_command() {
  return {
      .name = "merge",
      .operands = "STORE...",
      .least_operands = 1,
      .most_operands = SIZE_MAX,
      .summary = "Join the results of several --shard runs into one report",
      .details =
          "The report and the exit code are the same as if one process had done all the\n"
          "work. If a shard is missing or unfinished, merge names it and exits with 3.\n\n"
          "  idemsim explore baseline --max-faults 2 --shard 1/2 --db part-1.db\n"
          "  idemsim explore baseline --max-faults 2 --shard 2/2 --db part-2.db\n"
          "  idemsim merge part-*.db --db all.db\n",
      .flags =
          {{"db", "FILE", "Save the joined results in this store"},
           out_flag,
           jobs_flag,
           {"format", "FORMAT",
            "text (the default), json, or another format of the command that wrote the stores"}},
      .execute = execute_merge};
}

}  // namespace idemsim::cli
