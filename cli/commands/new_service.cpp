#include "cli/commands/new_service.hpp"

#include <filesystem>
#include <ostream>

#include <fmt/format.h>

#include "cli/output_file.hpp"
#include "cli/service_plan.hpp"
#include "harness/format/json/file_names.hpp"
#include "harness/format/json/input_file.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"
#include "reports/story/command_line.hpp"
#include "studies/service/draft.hpp"

namespace idemsim::cli {

#ifdef IDEMSIM_LIVE
namespace {

studies::DraftRequest request_of(const Invocation& call) {
  namespace fs = std::filesystem;
  const std::string sample = call.value("record")->text;
  studies::DraftRequest request{
      .path = call.operands.front(),
      .command = {call.operands.begin() + 1, call.operands.end()},
      .sample = live::parse_sample_record(harness::read_file(sample, harness::limits::config_bytes),
                                          sample)};
  if (const auto database = call.value("database"))
    request.database = live::read_database(*database);
  if (const auto sql = call.value("setup")) {
    harness::read_file(sql->text);
    request.setup_sql = fs::proximate(sql->text, fs::absolute(request.path).parent_path());
  }
  if (const auto command = call.value("setup-command")) request.setup_command = command->text;
  if (const auto sql = call.value("each-order")) request.each_order = sql->text;
  if (const auto timeout = call.value("start-timeout")) {
    harness::read_duration(*timeout, std::chrono::seconds(1));
    request.start_timeout = timeout->text;
  }
  if (call.has("topic")) request.topics = call.flags.at("topic");
  return request;
}

}  // namespace

Exit draft_a_service_file(const Invocation& call) {
  const std::string& path = call.operands.front();
  if (!harness::names_a_service_file(path) || call.operands.size() < 2)
    throw InputError(
        "--record needs a service file and a command, as in `idemsim new pay.service.json --record "
        "sample.json -- java -jar pay.jar`");
  call.refuse_any_of({"like"}, "this applies to a handler, not to --record");
  require_a_folder_for(path);
  std::error_code unreadable;
  if (std::filesystem::exists(path, unreadable))
    throw InputError(path + ": this file already exists");

  const studies::DraftRequest request = request_of(call);
  const live::Plan plan = plan_for(call, studies::service_to_watch(request));
  const studies::Draft draft =
      studies::draft_of(request, studies::watch_an_order(plan, request.sample));
  write_new_file(path, draft.text);
  if (!draft.has_an_effect) {
    call.out << "No effect was seen. If the service lacks its tables or a row for the order, draft "
                "another "
                "file with --setup or --each-order.\n";
  }
  call.out << fmt::format(
      "Wrote {0}. Check its guesses, and then:\n  idemsim verify {1} --max-faults 0\n  idemsim "
      "verify {1}\n",
      printable(path), reports::path_word(path));
  return Exit::ok;
}

#else

Exit draft_a_service_file(const Invocation& call) {
  call.value("record")->refuse(
      "a service needs real servers, and this idemsim was built without `live`. In a checkout, run "
      "scripts/setup-live. The tarball and the .deb include it");
}

#endif

}  // namespace idemsim::cli
