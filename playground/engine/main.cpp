// The playground's engine. It reads one request from a JSON file, and prints each reply as a line
// of JSON. The page's worker calls it again for every request.
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>

#include "playground/engine/requests.hpp"

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: engine REQUEST.json\n";
    return 2;
  }
  std::ifstream file(std::span(arguments, 2).back());
  idemsim::playground::answer({std::istreambuf_iterator<char>(file), {}},
                              [](const std::string& line) {
                                std::cout << line << '\n' << std::flush;
                              });
}
