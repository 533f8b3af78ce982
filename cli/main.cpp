#include <csignal>
#include <iostream>

#include "cli/program.hpp"

int main(int argc, char** argv) {
  // A write past a size limit then fails like one to a full disk, and is cleaned up.
  std::signal(SIGXFSZ, SIG_IGN);
  return idemsim::cli::run_program({argv + 1, argv + argc}, std::cout, std::cerr);
}
