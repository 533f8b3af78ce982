// Parses JSON with nlohmann's SAX interface, and records the line and the path of every value.
#include "harness/format/json/value.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "harness/spec/limits.hpp"

namespace idemsim::harness {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Value::Kind;

// The parser reports positions only for errors. This iterator records the last character that the
// parser has read, which gives the line of each value.
struct TrackingIterator {
  // NOLINTBEGIN(readability-identifier-naming): the standard library's names.
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;
  // NOLINTEND(readability-identifier-naming)

  const char* at;
  const char** last_read;

  reference operator*() const { return *(*last_read = at); }
  TrackingIterator& operator++() {
    ++at;
    return *this;
  }
  bool operator==(const TrackingIterator& other) const { return at == other.at; }
};

class Builder final : public Json::json_sax_t {
 public:
  Builder(std::string_view text, const std::string& source)
      : text_(text),
        source_(std::make_shared<const std::string>(source)),
        last_read_(text.data()),
        counted_(text.data()) {}

  Value build() {
    if (text_.find('\0') != std::string_view::npos) {
      refuse(0,
             "this is not UTF-8 text; if it was saved as UTF-16 or \"Unicode\", save it as UTF-8");
    }
    Json::sax_parse(TrackingIterator{std::to_address(text_.begin()), &last_read_},
                    TrackingIterator{std::to_address(text_.end()), &last_read_}, this,
                    Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    return std::move(root_);
  }

  bool null() override { return add(Kind::null, "null"); }
  bool boolean(bool value) override { return add(Kind::boolean, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return add(Kind::number, std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add(Kind::number, std::to_string(value));
  }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return add(Kind::number, text);
  }
  bool string(string_t& text) override { return add(Kind::string, std::move(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return add(Kind::object, ""); }
  bool start_array(std::size_t /*size*/) override { return add(Kind::array, ""); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    key_line_ = last_line_ = line();
    after_key_ = true;
    if (name.size() > limits::name_bytes) {
      refuse(key_line_,
             fmt::format("a key is longer than the limit of {} bytes", limits::name_bytes));
    }
    const auto [first, fresh] = open_.back().key_lines.emplace(name, key_line_);
    if (!fresh) {
      refuse(key_line_, fmt::format("the key \"{}\" is repeated; it first appears on line {}", name,
                                    first->second));
    }
    key_ = std::move(name);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    std::string_view cause = error.what();
    const auto mentions = [&](std::string_view words) { return cause.find(words) != cause.npos; };
    const bool wants_item = mentions("unexpected '}'; expected string literal") ||
                            mentions("unexpected ']'; expected '[', '{', or a literal");
    if (wants_item && !after_key_ && !open_.empty()) {
      refuse(last_line_, fmt::format("a trailing comma before '{}'; JSON allows none, so remove it",
                                     *last_read_));
    }
    if (mentions("ill-formed UTF-8")) refuse(line(), "this is not UTF-8 text; save it as UTF-8");
    if (values_ == 0 && mentions("end of input"))
      refuse(0, "the input is empty; expected a JSON object");

    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != cause.npos ? dash + 3 : cause.find("] ") + 2);
    const bool after_value = mentions("unexpected string literal") || mentions("unexpected '{'");
    refuse(line(), fmt::format("not valid JSON: {}{}", cause.substr(0, cause.find("; last read")),
                               after_value && !after_key_ ? " (is a comma missing?)" : ""));
  }

 private:
  struct Open {
    Value* value;
    std::map<std::string, int> key_lines;
  };

  int line() {
    line_ += static_cast<int>(std::count(counted_, last_read_, '\n'));
    counted_ = last_read_;
    return line_;
  }

  [[noreturn]] void refuse(int at_line, std::string_view cause) const {
    throw InputError(Place{source_, at_line, ""}.describe(cause));
  }

  bool add(Kind kind, std::string text) {
    last_line_ = line();
    after_key_ = false;
    if (++values_ > limits::values) {
      refuse(last_line_,
             fmt::format("the file has more than the limit of {} values", limits::values));
    }
    Value& value = open_.empty() ? root_ : open_.back().value->items.emplace_back();
    value = {kind, std::move(text), {}, {}, {source_, last_line_, ""}};
    if (!open_.empty()) locate(value, *open_.back().value);

    if (kind == Kind::array || kind == Kind::object) open_.push_back({&value, {}});
    if (open_.size() > limits::nesting) {
      refuse(last_line_,
             fmt::format("the JSON is nested deeper than the limit of {}", limits::nesting));
    }
    return true;
  }

  void locate(Value& value, const Value& parent) {
    const std::string& path = parent.place.path;
    if (parent.kind == Kind::object) {
      value.key = std::move(key_);
      value.place.line = key_line_;
    }
    // No valid scenario has a path this long. Copying it into every nested value would let a small
    // file use a lot of memory.
    if (path.size() > 100) return;
    value.place.path = parent.kind == Kind::array
                           ? fmt::format("{}[{}]", path, parent.items.size() - 1)
                           : fmt::format("{}{}{}", path, path.empty() ? "" : ".", value.key);
  }

  bool close() {
    last_line_ = line();
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  std::shared_ptr<const std::string> source_;
  const char* last_read_;
  const char* counted_;
  int line_ = 1;
  int last_line_ = 1;

  Value root_;
  std::vector<Open> open_;
  std::size_t values_ = 0;
  std::string key_;
  int key_line_ = 0;
  bool after_key_ = false;
};

}  // namespace

std::string Place::describe(std::string_view cause) const {
  return fmt::format("{}{}: {}{}{}", *source, line > 0 ? fmt::format(":{}", line) : "", path,
                     path.empty() ? "" : ": ", cause);
}

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Value::key);
  return kind != Kind::object || found == items.end() ? nullptr : &*found;
}

Value parse_json(std::string_view text, const std::string& source) {
  return Builder(text, source).build();
}

std::string to_json(const Value& value) {
  const auto quoted = [](const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  if (value.kind == Kind::string) return quoted(value.text);
  if (value.kind != Kind::array && value.kind != Kind::object) return value.text;
  const bool object = value.kind == Kind::object;
  std::string text;
  for (const Value& item : value.items) {
    text += fmt::format("{}{}{}", text.empty() ? "" : ", ", object ? quoted(item.key) + ": " : "",
                        to_json(item));
  }
  return fmt::format("{}{}{}", object ? '{' : '[', text, object ? '}' : ']');
}

Value flag_value(std::string text, const std::string& flag) {
  return {
      Kind::string, std::move(text), {}, {}, {std::make_shared<const std::string>(flag), 0, ""}};
}

}  // namespace idemsim::harness
