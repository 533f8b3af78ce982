// Picks the consumer's part of an INI file, such as Confluent's clients for Python and .NET use.
#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/syntax/config_file.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

enum class Section : std::uint8_t { shared, consumer, producer, other };

struct IniSection {
  /// Null for the lines above the first heading.
  const Entry* heading = nullptr;
  Section kind = Section::shared;
  Document entries;

  bool has(std::string_view key) const { return std::ranges::count(entries, key, &Entry::key) > 0; }
};

// To the parser of properties, [kafka consumer] is a key and a value.
bool is_a_heading(const Entry& entry) {
  return entry.key.starts_with('[') &&
         (entry.value.empty() ? entry.key : boost::trim_copy(entry.value)).ends_with(']');
}

Section section_of(const Entry& heading) {
  const std::string name = letters_of(heading.key + heading.value);
  if (boost::contains(name, "producer")) return Section::producer;
  if (boost::contains(name, "consumer")) return Section::consumer;
  constexpr auto shared = spellings("default", "common", "kafka", "kafkaclient", "librdkafka");
  return std::ranges::count(shared, name) > 0 ? Section::shared : Section::other;
}

std::vector<IniSection> sections_of(const Document& document) {
  std::vector<IniSection> sections(1);
  for (const Entry& entry : document) {
    if (is_a_heading(entry)) {
      sections.push_back({&entry, section_of(entry)});
    } else if (!entry.key.starts_with(';') &&
               (sections.size() == 1 || !boost::icontains(sections.back().heading->key, "admin"))) {
      sections.back().entries.push_back(entry);
    }
  }
  return sections;
}

// A section with another name, such as [cluster], is known by a key that no other section has.
void recognise_by_key(std::vector<IniSection>& sections, std::string_view key, Section kind) {
  const auto has_the_key = [key](const IniSection& section) { return section.has(key); };
  if (std::ranges::count_if(sections, has_the_key) != 1) return;
  IniSection& section = *std::ranges::find_if(sections, has_the_key);
  if (section.kind == Section::other) section.kind = kind;
}

void refuse_a_second_consumer(const std::vector<IniSection>& sections) {
  const Entry* first = nullptr;
  for (const IniSection& section : sections) {
    if (section.kind != Section::consumer) continue;
    if (first != nullptr) {
      section.heading->refuse(fmt::format(
          "line {} begins a consumer's section too; give a copy of the file with only one",
          first->place.line));
    }
    first = section.heading;
  }
}

}  // namespace

void keep_the_consumers_sections(ConfigFile& file) {
  for (Document& document : file.documents) {
    if (std::ranges::none_of(document, is_a_heading)) continue;
    std::vector<IniSection> sections = sections_of(document);
    refuse_a_second_consumer(sections);
    recognise_by_key(sections, "group.id", Section::shared);
    recognise_by_key(sections, "bootstrap.servers", Section::shared);
    std::ranges::stable_sort(sections, {}, &IniSection::kind);

    Document kept;
    for (IniSection& section : sections) {
      for (Entry& entry : section.entries) {
        if (section.kind == Section::producer) entry.key.insert(0, "producer.");
        (section.kind == Section::other ? file.other_keys : kept).push_back(std::move(entry));
      }
    }
    document = std::move(kept);
  }
}

}  // namespace idemsim::harness::config
