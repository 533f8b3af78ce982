#include <fmt/format.h>

#include "cli/campaign_kinds.hpp"
#include "cli/output.hpp"
#include "harness/campaign/store.hpp"
#include "reports/data/stored.hpp"

namespace idemsim::cli {
namespace {

Exit execute_report(const Invocation& call) {
  const std::string& path = call.operands.front();
  std::optional<std::int64_t> id;
  if (const auto given = call.value("campaign")) id = harness::read_count(*given);
  harness::Store store(path, harness::Store::Open::existing);
  const harness::StoredCampaign campaign = store.campaign(id);
  const std::optional<std::string> result = store.result(campaign.id);
  if (!result) {
    throw InputError(
        fmt::format("{}: campaign {} is not complete; run its command again to finish it, merge "
                    "its shards, or choose another with --campaign",
                    path, campaign.id));
  }
  const CampaignKind& kind = campaign_kind(campaign.plan.kind, path);
  const Output output(call, kind.formats);
  if (campaign.plan.build != harness::program_build()) {
    call.warn({written_by_another_build(path, campaign.plan) +
               ". The report shows that build's results; run the command again for this build's"});
  }
  reports::reading_store(path + ": this store", [&] { kind.report(*result, output); });
  return Exit::ok;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .operands = "STORE",
          .least_operands = 1,
          .most_operands = 1,
          .summary = "Write a report again from a results store, without simulating",
          .details =
              "STORE is a file that another command wrote with --db. The report can be written\n"
              "in any format of that command.\n\n"
              "  idemsim compare --db results.db\n"
              "  idemsim report results.db --out report.html\n",
          .flags =
              {{"campaign", "ID",
                "Which of the commands saved in the store to report, counted from 1 (default: the "
                "latest)"},
               out_flag,
               {"format", "FORMAT",
                "text (the default), json, or another format of the command that wrote the store"}},
          .execute = execute_report};
}

}  // namespace idemsim::cli
