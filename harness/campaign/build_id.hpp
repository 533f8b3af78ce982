#pragma once

namespace idemsim::harness {

/// A hash of the sources and the embedded files. It does not depend on the compiler.
const char* build_id();

}  // namespace idemsim::harness
