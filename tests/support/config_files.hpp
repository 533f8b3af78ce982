// `idemsim config`, on files that a test writes.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/command_line.hpp"

namespace idemsim::test {

class ConfigFiles : public InFolder {
 protected:
  using Flags = std::vector<std::string>;

  void read(const std::string& name, std::string_view text, Flags flags = {}) {
    flags.insert(flags.begin(), {"config", write(name, text), "--format", "json"});
    output = idemsim(flags);
    if (output.code != 0 && output.code != 3) throw std::runtime_error(output.err);
    json = nlohmann::json::parse(output.out);
    EXPECT_EQ(output.code == 3, !json.at("not_understood").empty());
  }

  /// What the last `read` did not understand, a line for each part.
  std::string not_understood() const {
    std::string lines;
    for (const auto& part : json.at("not_understood")) lines += part.get<std::string>() + "\n";
    return lines;
  }

  /// Such as "7 from a.yml:2".
  std::string at(const std::string& name) const {
    const auto& setting = json.at("settings").at(name);
    const auto source = setting.at("source").get<std::string>();
    const auto& value = setting.at("value");
    return (value.is_string() ? value.get<std::string>() : value.dump()) + " from " +
           source.substr(source.rfind('/') + 1);
  }

  nlohmann::json values_of(const std::string& name, std::string_view text, Flags flags = {}) {
    read(name, text, std::move(flags));
    nlohmann::json values;
    for (const auto& [key, setting] : json["settings"].items()) values[key] = setting["value"];
    return values;
  }

  std::string refusal(const std::string& name, std::string_view text) {
    output = idemsim({"config", write(name, text)});
    EXPECT_EQ(output.code, 2) << output.out;
    return output.err;
  }

  Output output;
  nlohmann::json json;
};

}  // namespace idemsim::test
