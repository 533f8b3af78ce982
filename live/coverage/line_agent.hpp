// Has every JVM of a service load the agent in agent/, which logs the lines that run. A JVM that
// cannot log them all deletes the log, and no line is then called unreached.
#pragma once

#include <filesystem>
#include <vector>

#include "base/source_line.hpp"
#include "live/servers/child_process.hpp"

namespace idemsim::live {

class LineAgent {
 public:
  /// Writes the agent and an empty log into the folder.
  explicit LineAgent(std::filesystem::path folder);

  void add_to(LaunchOptions& launch) const;
  /// Call this just before the first order is sent.
  void note_the_end_of_start_up();
  /// The lines of the listener that no JVM has run so far. Empty if that is not known.
  std::vector<SourceLine> unreached_lines() const;

 private:
  std::filesystem::path folder_;
  std::size_t start_up_size_ = 0;
};

/// For a command that has exited. A JVM does not start if it cannot load an agent, or if it is to
/// write a class-data archive. If the command's log shows that, this takes the agent out of
/// `launch` and of every later one, and returns true.
bool remove_a_refused_line_agent(LaunchOptions& launch);

}  // namespace idemsim::live
