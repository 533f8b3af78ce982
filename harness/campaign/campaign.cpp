#include "harness/campaign/campaign.hpp"

#include <algorithm>
#include <iterator>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "harness/campaign/fingerprint.hpp"

namespace idemsim::harness {
namespace {

constexpr std::chrono::milliseconds save_interval(500);

}  // namespace

Campaign::Campaign(Shard shard, const std::string& store_path, const CampaignPlan& plan,
                   RunsInUnit runs_in)
    : shard_(shard), runs_in_(runs_in) {
  Store& store =
      store_.emplace(boost::replace_all_copy(store_path, "{shard}", std::to_string(shard.number)),
                     Store::Open::or_create);
  id_ = store.begin(plan);
  earlier_ = store.units(id_);
}

const std::string* Campaign::recall(const std::string& key) const {
  const auto found = earlier_.find(key);
  return found == earlier_.end() ? nullptr : &found->second;
}

void Campaign::record(const std::string& key, std::string json) {
  unsaved_.emplace(key, std::move(json));
  if (Clock::now() - last_save_ > save_interval)
    save(merging_ ? std::vector<Shard>() : std::vector{shard_});
}

std::vector<Shard> Campaign::merge(Store::Units units, std::vector<Shard> shards) {
  merging_ = true;
  Store::Update update{.units = std::move(units), .shards = std::move(shards)};
  if (store_) {
    store_->save(id_, update, runs_in_);
    update.shards = store_->shards(id_);
  }
  earlier_.merge(update.units);
  return update.shards;
}

void Campaign::end_shard(bool finished) {
  shard_.finished = finished;
  save({shard_});
}

void Campaign::save_result(StoredResult result) { save({}, std::move(result)); }

void Campaign::save(std::vector<Shard> shards, std::optional<StoredResult> result) {
  const Store::Update update{.units = std::exchange(unsaved_, {}),
                             .shards = std::move(shards),
                             .result = std::move(result)};
  try {
    if (store_) store_->save(id_, update, runs_in_);
  } catch (const InputError& error) {
    if (!on_write_error) throw;
    store_.reset();
    on_write_error(error.what());
  }
  last_save_ = Clock::now();
}

ShardStores read_shard_stores(const std::vector<std::string>& paths) {
  ShardStores all;
  for (const std::string& path : paths) {
    Store store(path, Store::Open::existing);
    const StoredCampaign campaign = store.campaign();
    const std::string& build = campaign.plan.build;
    if (const std::string version = build.substr(0, build.find('+'));
        version != program_version()) {
      throw InputError(fmt::format(
          "{}: idemsim {} wrote this store, and only that version can merge it", path, version));
    }
    if (&path != &paths.front() && build != all.plan.build) {
      throw InputError(fmt::format(
          "{}: build {} of idemsim wrote this store, but build {} wrote {}; run every shard with "
          "the same build",
          path, build, all.plan.build, paths.front()));
    }
    if (&path != &paths.front() && campaign.plan.fingerprint != all.plan.fingerprint) {
      throw InputError(
          fmt::format("{}: this store holds a different campaign from {}; run every shard with the "
                      "same command, "
                      "files and settings",
                      path, paths.front()));
    }
    all.plan = campaign.plan;
    all.units.merge(store.units(campaign.id));
    std::ranges::copy(store.shards(campaign.id), std::back_inserter(all.shards));
  }
  return all;
}

}  // namespace idemsim::harness
