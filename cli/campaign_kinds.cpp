#include "cli/campaign_kinds.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "cli/campaign.hpp"
#include "cli/service_shards.hpp"
#include "studies/verify/verify.hpp"

namespace idemsim::cli {
namespace {

template <class Result>
void write_stored(const std::string& result, const Output& output) {
  output.write(reports::from_stored<Result>(result));
}

template <class Result>
Exit merge_study(const std::string& plan, harness::Campaign& campaign, unsigned /*jobs*/,
                 const Output& output) {
  const auto study = reports::from_stored<reports::StoredStudy<Result>>(plan);
  auto units = studies::recall_trials(study.trials, journal_of<studies::TrialUnit>(campaign));
  if (!units)
    throw InputError(
        "one of the stores has lost some of its results; run its shard again with the same --db");
  const Result result = studies::assemble(study.heading, study.trials, std::move(*units));
  save_result(campaign, result);
  output.write(result);
  return Exit::ok;
}

// The search is started again. It finds its work units in the campaign, and then shrinks.
Exit merge_search(const std::string& plan, harness::Campaign& campaign, unsigned jobs,
                  const Output& output) {
  const studies::SearchRequest request = reports::search_request_from(plan);
  auto journal = journal_of<harness::SearchUnit>(campaign);
  studies::Exploration exploration =
      studies::explore(request.file, request.overrides, request.file.read(request.overrides),
                       request.plan, {.jobs = jobs, .journal = &journal});
  exploration.note_not_understood(request.not_understood);
  const reports::SearchDocument document = reports::document_of(exploration, {});
  save_result(campaign, document);
  output.write(document);
  return exit_for(exploration.verdict);
}

// As for a search. The findings are then shrunk, and a fix is looked for.
Exit merge_verification(const std::string& plan, harness::Campaign& campaign, unsigned jobs,
                        const Output& output) {
  const studies::VerifyRequest request = reports::verify_request_from(plan);
  auto journal = journal_of<studies::VerifyUnit>(campaign);
  const reports::VerifyDocument document =
      reports::document_of(request, studies::verify(request, {.jobs = jobs, .journal = &journal}),
                           {}, campaign.has_store() || output.format() == "html");
  if (campaign.has_store()) campaign.save_result(reports::stored_verification(document));
  output.write(document);
  return exit_for(document.result.verdict_on_the_rest());
}

template <auto RequestFrom>
harness::CampaignPlan plan_for_this_build(const std::string& plan) {
  return reports::plan_of(RequestFrom(plan));
}

template <class Result>
CampaignKind kind_with_result(std::string_view name, decltype(CampaignKind::merge) merge,
                              decltype(CampaignKind::plan_again) plan_again = nullptr) {
  return {.name = name,
          .formats = reports::format_names<Result>(),
          .report = write_stored<Result>,
          .merge = merge,
          .plan_again = plan_again};
}

}  // namespace

const CampaignKind& campaign_kind(std::string_view name, const std::string& store) {
  static const std::vector<CampaignKind> kinds{
      kind_with_result<reports::RunDocument>("run", nullptr),
      kind_with_result<reports::RunDocument>("explain", nullptr),
      kind_with_result<reports::SearchDocument>("explore", merge_search,
                                                plan_for_this_build<reports::search_request_from>),
      kind_with_result<reports::VerifyDocument>("verify", merge_verification,
                                                plan_for_this_build<reports::verify_request_from>),
      kind_with_result<reports::VerifyDocument>("verify-service", nullptr),
      kind_with_result<reports::VerifyDocument>(service_shards_kind, merge_service_shards),
      kind_with_result<studies::Comparison>("compare", merge_study<studies::Comparison>),
      kind_with_result<studies::Sweep>("sweep", merge_study<studies::Sweep>),
  };
  const auto found = std::ranges::find(kinds, name, &CampaignKind::name);
  if (found != kinds.end()) return *found;
  throw InputError(fmt::format(
      "{}: this store holds the results of `{}`, which needs a newer idemsim", store, name));
}

std::string written_by_another_build(const std::string& store, const harness::CampaignPlan& plan) {
  return fmt::format("{} was written by another build of idemsim ({}; this is {})", store,
                     plan.build, harness::program_build());
}

}  // namespace idemsim::cli
