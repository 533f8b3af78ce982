#include "live/stacks/class_path.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "live/stacks/jar_file.hpp"
#include "live/stacks/own_package.hpp"

namespace idemsim::live {
namespace {

constexpr std::string_view boot_classes_folder = "BOOT-INF/classes/";

// An argument such as @jvm.args stands for the words in that file.
std::vector<std::string> with_argument_files_read(const std::vector<std::string>& arguments,
                                                  const std::filesystem::path& folder) {
  std::vector<std::string> words;
  for (const std::string& argument : arguments) {
    if (!argument.starts_with('@')) {
      words.push_back(argument);
      continue;
    }
    std::ifstream file(folder / argument.substr(1));
    for (std::string word; file >> std::quoted(word);) {
      if (word.starts_with('#')) {
        std::getline(file, word);
      } else {
        words.push_back(word);
      }
    }
  }
  return words;
}

bool is_followed_by_its_value(const std::string& option) {
  return option == "-p" || (option.find('=') == std::string::npos &&
                            (option.starts_with("--add-") || option.ends_with("-path") ||
                             option.ends_with("-access")));
}

bool names_spring_kafka(const std::string& text) {
  return text.find("spring-kafka") != std::string::npos ||
         text.starts_with("org/springframework/kafka/");
}

}  // namespace

ClassPath::ClassPath(const std::vector<std::string>& arguments, const std::filesystem::path& folder,
                     std::string variable) {
  constexpr std::string_view joined_option = "--class-path=";
  std::string entries = std::move(variable);
  const std::vector<std::string> words = with_argument_files_read(arguments, folder);
  for (std::size_t place = 0; place < words.size(); ++place) {
    const std::string& word = words[place];
    const bool has_a_next = place + 1 < words.size();
    if (word == "-jar" && has_a_next) {
      add(folder / words[place + 1], /*is_the_main_jar=*/true);
      return;
    }
    if ((word == "-cp" || word == "-classpath" || word == "--class-path") && has_a_next) {
      entries = words[++place];
    } else if (word.starts_with(joined_option)) {
      entries = word.substr(joined_option.size());
    } else if (is_followed_by_its_value(word)) {
      ++place;
    } else if (!word.starts_with('-')) {
      set_the_main_class(word.substr(word.find('/') + 1));  // A module's name may come first.
      break;
    }
  }
  std::istringstream list(entries.empty() ? "." : entries);
  for (std::string entry; std::getline(list, entry, ':');) add(folder / entry);
}

void ClassPath::add(const std::filesystem::path& entry, bool is_the_main_jar) {
  std::error_code missing;
  if (entry.filename() == "*") {
    for (const auto& file : std::filesystem::directory_iterator(entry.parent_path(), missing)) {
      if (file.path().extension() == ".jar") add(file.path());
    }
  } else if (is_directory(entry / boot_classes_folder, missing)) {
    class_folders_.push_back(entry / boot_classes_folder);
    add(entry / "BOOT-INF/lib/*");
  } else if (is_directory(entry, missing)) {
    class_folders_.push_back(entry);
  } else {
    const JarFile jar = read_jar(entry);
    for (const std::string& name : jar.names) {
      if (name.starts_with(boot_classes_folder))
        boot_classes_.insert(name.substr(boot_classes_folder.size()));
    }
    has_spring_kafka_ = has_spring_kafka_ || std::ranges::any_of(jar.names, names_spring_kafka) ||
                        names_spring_kafka(jar.attribute("Class-Path"));
    if (!is_the_main_jar) return;
    set_the_main_class(jar.attribute("Main-Class"));
    set_the_main_class(jar.attribute("Start-Class"));
  }
}

void ClassPath::set_the_main_class(std::string name) {
  std::ranges::replace(name, '.', '/');
  if (name.find('/') != std::string::npos && !name.starts_with(spring_boot_loader))
    own_package_ = own_package_of(name);
}

bool ClassPath::is_own(const std::string& name) const {
  const std::string file = name + ".class";
  return (!own_package_.empty() && name.starts_with(own_package_)) ||
         boot_classes_.contains(file) ||
         std::ranges::any_of(class_folders_, [&file](const std::filesystem::path& folder) {
           std::error_code missing;
           return exists(folder / file, missing);
         });
}

}  // namespace idemsim::live
