// Lends out interpreters whose libraries are set up and in which nothing has run. One that comes
// back is restored to that state, so a run cannot tell which interpreter it was given.
#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "strategies/lua/interpreter.hpp"
#include "strategies/lua/source_checks.hpp"

namespace idemsim::strategies::lua {

class InterpreterPool {
 public:
  InterpreterPool(ScenarioSyntax syntax, SourceFeatures features, std::vector<int> source_lines)
      : syntax_(syntax), features_(features), source_lines_(std::move(source_lines)) {}

  /// The pool must outlive the interpreter. Any thread may call this.
  std::shared_ptr<Interpreter> borrow();

 private:
  std::unique_ptr<Interpreter> take_or_create();
  void give_back(std::unique_ptr<Interpreter> interpreter);

  ScenarioSyntax syntax_;
  SourceFeatures features_;
  std::vector<int> source_lines_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Interpreter>> idle_;
};

}  // namespace idemsim::strategies::lua
