// Parses a YAML file into flat entries. The parser's events build a tree in which an alias shares
// its anchor's node. Aliases are expanded only while the tree is flattened, and the output is
// counted, so that a small file cannot expand until memory runs out.
#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <set>
#include <sstream>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "harness/config/syntax/entry.hpp"
#include "harness/config/syntax/templates.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness::config {
namespace {

struct Node {
  enum class Kind : std::uint8_t { scalar, list, mapping };
  Kind kind{};
  int line = 0;
  std::string text;
  bool plain = false;
  bool is_null = false;
  /// A list's items, or a mapping's keys and values in alternation.
  std::vector<const Node*> items;
};

// Converts an unquoted boolean or integer as SnakeYAML does, so `yes` is true and 1_000 is 1000.
std::string resolved(const Node& scalar) {
  if (!scalar.plain) return scalar.text;
  const std::string word = boost::to_lower_copy(scalar.text);
  if (word == "yes" || word == "on") return "true";
  if (word == "no" || word == "off") return "false";
  const std::string digits = boost::erase_all_copy(word, "_");
  if (digits.empty() || digits.size() > 15 || word.front() == '_') return scalar.text;
  char* end = nullptr;
  const long long number = std::strtoll(digits.c_str(), &end, 0);
  return end == digits.c_str() + digits.size() ? std::to_string(number) : scalar.text;
}

class Reader final : public YAML::EventHandler {
 public:
  Reader(const std::string& source, const MaskedText& masked)
      : file_(std::make_shared<const std::string>(source)), masked_(masked) {}

  std::vector<Document> documents;

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (documents.size() == limits::config_documents) {
      refuse(mark.line + 1,
             fmt::format("the file is not valid YAML, or has more than the limit of {} documents",
                         limits::config_documents));
    }
    documents.emplace_back();
    anchors_.clear();
    nodes_.clear();
  }
  void OnDocumentEnd() override {
    const Node& root = nodes_.front();
    if (root.kind == Node::Kind::mapping) return flatten(root, "", root.line, 0);
    if (root.kind == Node::Kind::list || !root.text.empty()) {
      refuse(root.line,
             "expected lines of `key: value`; a file of `key=value` lines needs a "
             "name that ends in .properties");
    }
  }
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    anchors_[anchor] = &add({.kind = Node::Kind::scalar, .line = mark.line + 1, .is_null = true});
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool plain = tag == "?";
    // Inside a block of text, a directive belongs to that text and not to this file.
    if (plain) masked_.refuse_a_directive_in(value, file_);
    anchors_[anchor] = &add({Node::Kind::scalar, mark.line + 1, masked_.restored(value), plain});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end() || open_.empty())
      refuse(mark.line + 1, "this YAML alias refers to a value that contains the alias itself");
    open_.back().first->items.push_back(found->second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open({Node::Kind::list, mark.line + 1}, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open({Node::Kind::mapping, mark.line + 1}, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  void refuse_a_directive() const { masked_.refuse_a_directive_in(masked_.text(), file_); }
  [[noreturn]] void refuse(int line, std::string_view cause) const {
    throw InputError(Place{file_, line}.describe(cause));
  }

 private:
  using Members = std::vector<std::pair<const Node*, const Node*>>;

  Node& add(Node node) {
    count_against_limits(node.line, 0, open_.size());
    Node& added = nodes_.emplace_back(std::move(node));
    if (!open_.empty()) open_.back().first->items.push_back(&added);
    return added;
  }
  void open(Node node, YAML::anchor_t anchor) { open_.emplace_back(&add(std::move(node)), anchor); }
  void close() {
    anchors_[open_.back().second] = open_.back().first;
    open_.pop_back();
  }

  void count_against_limits(int line, std::size_t bytes, std::size_t depth) {
    if (depth > limits::nesting)
      refuse(line, fmt::format("the YAML is nested deeper than the limit of {}", limits::nesting));
    expanded_bytes_ += bytes + sizeof(Entry);
    if (expanded_bytes_ > limits::file_bytes) {
      refuse(line,
             fmt::format("with its aliases written out, this file is larger than the limit of "
                         "{} MiB",
                         limits::file_bytes >> 20U));
    }
  }

  // A mapping's own keys win over merged ones, and an earlier merge over a later one.
  void collect_members(const Node& mapping, Members& members, std::set<std::string_view>& taken,
                       std::size_t depth) {
    std::map<std::string_view, int> own;
    std::vector<const Node*> merged;
    for (std::size_t place = 0; place + 1 < mapping.items.size(); place += 2) {
      const Node& key = *mapping.items[place];
      const Node* value = mapping.items[place + 1];
      count_against_limits(key.line, key.text.size() + value->items.size(), depth);
      if (key.plain && key.text == "<<") {
        const auto added = value->kind == Node::Kind::list ? value->items : std::vector{value};
        merged.insert(merged.end(), added.begin(), added.end());
        continue;
      }
      if (const auto [first, fresh] = own.emplace(name_of(key), key.line); !fresh) {
        refuse(key.line, fmt::format("this key is also on line {}, and Spring refuses duplicate "
                                     "keys; remove one of them",
                                     first->second));
      }
      if (taken.insert(name_of(key)).second) members.emplace_back(&key, value);
    }
    for (const Node* other : merged) {
      if (other->kind != Node::Kind::mapping)
        refuse(other->line, "the merge key << needs a mapping or a list of mappings");
      count_against_limits(other->line, 0, depth);
      collect_members(*other, members, taken, depth + 1);
    }
  }

  // An unquoted [max.poll.records] is a list to YAML, and a key in brackets to Spring.
  static std::string_view name_of(const Node& key) {
    return key.items.empty() ? key.text : key.items.front()->text;
  }

  void flatten(const Node& node, const std::string& path, int line, std::size_t depth) {
    count_against_limits(line, path.size() + node.text.size(), depth);
    if (node.kind == Node::Kind::scalar) {
      return documents.back().push_back(
          {.key = path, .value = resolved(node), .place = {file_, line}, .is_null = node.is_null});
    }
    if (node.kind == Node::Kind::list) {
      for (std::size_t place = 0; place < node.items.size(); ++place) {
        flatten(*node.items[place], fmt::format("{}[{}]", path, place), node.items[place]->line,
                depth + 1);
      }
      return;
    }
    Members members;
    std::set<std::string_view> taken;
    collect_members(node, members, taken, depth);
    for (const auto& [key, value] : members) {
      const std::string_view dot = path.empty() || key->text.starts_with('[') ? "" : ".";
      flatten(*value, fmt::format("{}{}{}", path, dot, name_of(*key)), key->line, depth + 1);
    }
  }

  std::shared_ptr<const std::string> file_;
  const MaskedText& masked_;
  std::deque<Node> nodes_;
  std::vector<std::pair<Node*, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, const Node*> anchors_;
  std::size_t expanded_bytes_ = 0;
};

// Names a common cause that the parser would report in its own terms, and often on another line.
void refuse_text_that_is_not_yaml(const Reader& reader, const std::string& text) {
  reader.refuse_a_directive();
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::size_t indent = line.find_first_not_of(" \t\r");
    if (indent == std::string::npos || line[indent] == '#') continue;
    if (line.starts_with("```"))
      reader.refuse(number, "this line is the fence of a Markdown code block; remove it");
    if (line.find('\t') < indent)
      reader.refuse(number, "YAML cannot be indented with tabs; use spaces");
  }
}

}  // namespace

std::vector<Document> parse_yaml(std::string_view text, const std::string& source) {
  std::string lines(text);
  // YAML ends a line at a lone carriage return too, and yaml-cpp does not.
  if (lines.find('\n') == std::string::npos) std::ranges::replace(lines, '\r', '\n');
  const MaskedText masked(lines);
  Reader reader(source, masked);
  // yaml-cpp buffers all open brackets before it reports the first, so they are counted up front.
  if (std::ranges::count_if(text, boost::is_any_of("[{")) > limits::config_brackets) {
    reader.refuse(0, fmt::format("the file has more than the limit of {} opening brackets",
                                 limits::config_brackets));
  }
  std::istringstream stream(masked.text());
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(reader)) {
    }
  } catch (const InputError&) {
    refuse_text_that_is_not_yaml(reader, lines);
    throw;
  } catch (const YAML::Exception& error) {
    refuse_text_that_is_not_yaml(reader, lines);
    // The part of the message after a colon quotes the file, and might show a secret.
    reader.refuse(error.mark.line + 1,
                  "not valid YAML: " + error.msg.substr(0, error.msg.find(':')));
  }
  return std::move(reader.documents);
}

}  // namespace idemsim::harness::config
