#include <fmt/format.h>

#include "cli/output.hpp"
#include "harness/campaign/store.hpp"

namespace idemsim::cli {
namespace {

Exit execute_report(const Invocation& call) {
  const std::string& path = call.operands.front();
  std::optional<std::int64_t> id;
  if (const auto given = call.value("campaign")) id = harness::read_count(*given);
  reports::Store store(path, reports::Store::Open::existing);
  try {
    const reports::Store::Campaign campaign = store.campaign(id);
    const reports::Json document = store.result(campaign.id);
    if (document.is_null()) {
      throw InputError(
          fmt::format("{}: campaign {} is not complete; run its command again to finish it, merge "
                      "its shards, or choose another with --campaign",
                      path, campaign.id));
    }
    Delivery(call, reports::text_in(document, "kind")).send(document);
  } catch (const reports::Json::exception&) {
    throw InputError(path + ": this store is damaged");
  }
  return Exit::ok;
}

}  // namespace

Command report_command() {
  return {"report",
          "STORE",
          1,
          1,
          "Write a report again from a results store, without simulating",
          "STORE was written with --db. The formats are those of the command that wrote it.\n\n"
          "  idemsim compare --db results.db\n"
          "  idemsim report results.db --out report.html\n",
          {{"campaign", "ID", "Which of the store's campaigns (default: the latest)"},
           out_flag,
           {"format", "FORMAT", "text (the default), json, or another that the command has"}},
          execute_report};
}

}  // namespace idemsim::cli
