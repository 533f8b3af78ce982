#include "tests/support/offers.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "tests/support/command_line.hpp"

namespace idemsim::test {
namespace {

constexpr std::string_view program_name = "idemsim";
constexpr std::size_t nowhere = std::string::npos;

// Whether the program's name at this place starts a command, and is not the subject of a sentence.
bool starts_a_command(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  const std::string_view rest = text.substr(at + program_name.size());
  if (!rest.starts_with(' ') && !rest.starts_with('\n')) return false;
  if (before.ends_with('`') || before.ends_with("\n  ") || before == "  ") return true;
  if (before.ends_with("Usage: ")) return false;
  const std::string_view next = rest.substr(1, rest.find_first_of(" \n", 1) - 1);
  return std::ranges::count(all_commands(), next, &cli::Command::name) > 0;
}

std::vector<std::string> parts_around_placeholders(const std::string& text) {
  std::vector<std::string> parts;
  std::size_t from = 0;
  for (std::size_t open = text.find('{'); open != nowhere; open = text.find('{', from)) {
    const std::size_t close = text.find('}', open);
    if (close == nowhere) break;
    parts.push_back(text.substr(from, open - from));
    from = close + 1;
  }
  parts.push_back(text.substr(from));
  return parts;
}

// The C++ between two of ; { and }, without its comments.
struct Statement {
  /// It has one quotation mark for each literal.
  std::string code;
  std::vector<MessageSite> literals;
};

// Reads the string or character literal that opens at `at`, and leaves `at` on its last character.
std::string read_literal(const std::string& source, std::size_t& at) {
  const char quote = source[at];
  if (quote == '"' && at > 0 && source[at - 1] == 'R') {
    const std::size_t open = source.find('(', at);
    const std::string end = ")" + source.substr(at + 1, open - at - 1) + "\"";
    const std::size_t close = source.find(end, open);
    at = close + end.size() - 1;
    return source.substr(open + 1, close - open - 1);
  }
  std::string text;
  for (++at; source.at(at) != quote; ++at) {
    const bool is_escaped = source[at] == '\\';
    if (is_escaped) ++at;
    text += is_escaped && source[at] == 'n' ? '\n' : source[at];
  }
  return text;
}

std::vector<Statement> statements_in(const std::string& file, const std::string& source) {
  std::vector<Statement> statements(1);
  std::size_t line = 1;
  for (std::size_t at = 0; at < source.size(); ++at) {
    const char letter = source[at];
    Statement& statement = statements.back();
    if (source.compare(at, 2, "//") == 0) {
      at = std::min(source.find('\n', at), source.size()) - 1;
    } else if (letter == '"') {
      // Literals that follow each other are one.
      if (!statement.code.ends_with('"')) {
        statement.code += '"';
        statement.literals.push_back({file, line, ""});
      }
      const std::size_t from = at;
      statement.literals.back().text += read_literal(source, at);
      line += std::ranges::count(std::string_view(source).substr(from, at - from), '\n');
    } else if (letter == '\'' && !boost::is_xdigit()(source.at(at - 1))) {
      read_literal(source, at);
    } else if (letter == ';' || letter == '{' || letter == '}') {
      statements.emplace_back();
    } else if (letter == '\n') {
      ++line;
    } else if (letter != ' ') {
      statement.code += letter;
    }
  }
  return statements;
}

// Whether the statement puts a command that was made elsewhere into the text for a terminal.
bool prints_a_command(const std::string& file, const std::string& code) {
  if (!file.starts_with("reports/text/") && !file.starts_with("cli/")) return false;
  const std::string uses = boost::erase_all_copy(code, ".command=");
  return boost::contains(uses, ".command") || boost::contains(uses, "->command") ||
         boost::contains(boost::erase_all_copy(uses, "_command()"), "_command(");
}

bool holds_a_command(const MessageSite& site) { return !offers_in(site.text).empty(); }

}  // namespace

const std::vector<cli::Command>& all_commands() {
  static const std::vector all{cli::verify_command(),  cli::run_command(),   cli::compare_command(),
                               cli::new_command(),     cli::check_command(), cli::explain_command(),
                               cli::explore_command(), cli::sweep_command(), cli::live_command(),
                               cli::config_command(),  cli::list_command(),  cli::learn_command(),
                               cli::report_command(),  cli::merge_command()};
  return all;
}

std::string unwrapped(std::string_view text) {
  std::string words;
  for (const char letter : text) {
    const bool is_blank = letter == ' ' || letter == '\n';
    if (!is_blank || !words.ends_with(' ')) words += is_blank ? ' ' : letter;
  }
  return words;
}

std::vector<Offer> offers_in(const std::string& text) {
  std::vector<Offer> offers;
  for (std::size_t at = text.find(program_name); at != nowhere;
       at = text.find(program_name, at + 1)) {
    if (!starts_a_command(text, at)) continue;
    const char opening = at == 0 ? '\n' : text[at - 1];
    const char closing = opening == '(' ? ')' : '\n';
    const std::size_t end = std::min(text.find(opening == '`' ? '`' : closing, at), text.size());
    offers.push_back(
        {text.substr(at, end - at), unwrapped(text.substr(0, at)), unwrapped(text.substr(end))});
  }
  return offers;
}

bool MessageSite::is_in(const std::string& output) const {
  std::size_t at = 0;
  for (const std::string& part : parts_around_placeholders(text)) {
    std::string words = boost::trim_copy(unwrapped(part));
    // The program may make a capital of the first letter.
    if (at == 0 && !words.empty()) words.erase(0, 1);
    at = output.find(words, at);
    if (at == nowhere) return false;
    at += words.size();
  }
  return true;
}

std::string MessageSite::example() const {
  return boost::join(parts_around_placeholders(text), "NAME");
}

std::vector<MessageSite> message_sites_in(const std::string& file, const std::string& source) {
  std::vector<MessageSite> sites;
  if (!file.ends_with(".cpp") && !file.ends_with(".hpp")) {
    std::istringstream lines(source);
    for (MessageSite site{file, 1, ""}; std::getline(lines, site.text); ++site.line) {
      if (holds_a_command(site)) sites.push_back(site);
    }
    return sites;
  }
  for (const Statement& statement : statements_in(file, source)) {
    if (prints_a_command(file, statement.code) ||
        std::ranges::any_of(statement.literals, holds_a_command))
      sites.insert(sites.end(), statement.literals.begin(), statement.literals.end());
  }
  return sites;
}

std::vector<MessageSite> message_sites() {
  const std::filesystem::path root = IDEMSIM_SOURCE_DIR;
  std::vector<MessageSite> sites;
  for (const char* folder : {"base", "cli", "harness", "live", "models", "playground/engine",
                             "reports", "scenarios", "sdk", "sim", "strategies", "studies"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root / folder)) {
      const std::string kind = entry.path().extension();
      if (kind != ".cpp" && kind != ".hpp" && kind != ".lua" && kind != ".json") continue;
      std::ranges::move(
          message_sites_in(entry.path().lexically_relative(root), contents_of(entry.path())),
          std::back_inserter(sites));
    }
  }
  return sites;
}

}  // namespace idemsim::test
