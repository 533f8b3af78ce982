// The change that mends each mistake of a real service, in the terms of the libraries that it uses.
#pragma once

#include "studies/service/mistake.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::studies {

struct ServiceFix {
  /// It has only its description and its Java.
  Fix fix;
  /// Set if the proxies can make the change, with a clause that says what they then do.
  std::optional<live::TrialChange> trial;
  std::string trial_text;
};

/// `libraries` are the frames between the service's own code and the call, if they are known.
ServiceFix fix_for(const Mistake& mistake, const live::ServiceFile& service, ChargeKind charge,
                   live::Platform platform, const live::Stack& libraries);

}  // namespace idemsim::studies
