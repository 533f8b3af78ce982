#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "harness/campaign/campaign.hpp"
#include "studies/exploration.hpp"

namespace idemsim::cli {
namespace {

using reports::Json;
using reports::Shard;
using reports::Store;

struct Gathered {
  std::optional<Store::Campaign> campaign;
  Store::Pieces pieces;
  std::vector<Shard> shards;
};

Gathered gather(const std::vector<std::string>& paths) {
  Gathered all;
  for (const std::string& path : paths) {
    Store store(path, Store::Open::existing);
    const Store::Campaign campaign = store.campaign();
    if (campaign.version != IDEMSIM_VERSION)
      throw InputError(fmt::format("{}: idemsim {} wrote this, and only that version can merge it",
                                   path, campaign.version));
    if (all.campaign && all.campaign->fingerprint != campaign.fingerprint) {
      throw InputError(
          fmt::format("{}: this is of a different campaign from {}; shards need the same command, "
                      "files and settings",
                      path, paths.front()));
    }
    if (!campaign.plan.contains("trials") && !campaign.plan.contains("search"))
      throw InputError(path + ": this holds one run, which has no shards; try `idemsim report`");
    all.campaign = campaign;
    all.pieces.merge(store.pieces(campaign.id));
    std::ranges::copy(store.shards(campaign.id), std::back_inserter(all.shards));
  }
  return all;
}

// Such as "2/4". The stores may hold several ways of cutting the campaign, and any whole one will
// do.
std::vector<std::string> missing_among(const std::vector<Shard>& shards) {
  std::map<std::uint32_t, std::set<std::uint32_t>> finished;
  for (const Shard& shard : shards) {
    auto& numbers = finished[shard.count];
    if (shard.finished) numbers.insert(shard.number);
  }
  std::vector<std::string> missing{"all"};
  for (const auto& [count, numbers] : finished) {
    missing.clear();
    for (std::uint32_t number = 1; number <= count; ++number) {
      if (!numbers.contains(number)) missing.push_back(fmt::format("{}/{}", number, count));
    }
    if (missing.empty()) break;
  }
  return missing;
}

Exit join(const Invocation& call) {
  Gathered all = gather(call.operands);
  const Json& plan = all.campaign->plan;
  const Delivery delivery(call, reports::text_in(plan, "kind"));
  Keeper keeper(call, plan, all.campaign->fingerprint);
  if (call.has("db")) {
    Store into(call.value("db")->text, Store::Open::existing);
    std::ranges::copy(into.shards(into.campaign().id), std::back_inserter(all.shards));
  }
  keeper.adopt(std::move(all.pieces), all.shards);

  if (const auto missing = missing_among(all.shards); !missing.empty()) {
    const std::string sentence = fmt::format(
        "INCONCLUSIVE: these shards are missing or unfinished: {}. Run each again with its --db, "
        "and then merge.",
        fmt::join(missing, ", "));
    if (delivery.format() != "json") {
      call.out << hanging("", sentence);
      return Exit::inconclusive;
    }
    call.warn({sentence});
    call.out << reports::finished({{"format", reports::result_format},
                                   {"verdict", "inconclusive"},
                                   {"complete", false},
                                   {"missing_shards", missing}});
    return Exit::inconclusive;
  }

  Exit code = Exit::ok;
  Json document;
  if (plan.at("kind") == "explore") {
    const auto [file, overrides, search] = studies::Expedition::from_plan(plan);
    SearchJournal journal(keeper);
    const auto exploration = harness::explore(file, overrides, file.read(overrides), search,
                                              {.jobs = call.jobs(), .journal = &journal});
    document = studies::document_of(exploration, {});
    code = exit_for(exploration.verdict);
  } else {
    document = studies::assemble(plan, keeper);
    if (document.is_null()) throw InputError("one of the stores has lost some of its pieces");
  }
  keeper.keep_result(document);
  delivery.send(document);
  return code;
}

Exit execute_merge(const Invocation& call) {
  try {
    return join(call);
  } catch (const Json::exception&) {
    throw InputError("one of the stores is damaged");
  }
}

}  // namespace

Command merge_command() {
  return {"merge",
          "STORE...",
          1,
          SIZE_MAX,
          "Join the stores of a campaign's shards into one report",
          "The report and the exit code are those that one process would have given. If a\n"
          "shard is missing or unfinished it is named, and the exit code is 3.\n\n"
          "  idemsim explore baseline --max-faults 2 --shard 1/2 --db part-1.db\n"
          "  idemsim explore baseline --max-faults 2 --shard 2/2 --db part-2.db\n"
          "  idemsim merge part-*.db --db all.db\n",
          {{"db", "FILE", "Keep the joined campaign in this store"},
           out_flag,
           jobs_flag,
           {"format", "FORMAT", "text (the default), json, or another that the command has"}},
          execute_merge};
}

}  // namespace idemsim::cli
