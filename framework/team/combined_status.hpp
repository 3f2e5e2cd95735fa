// One picture of all the instances of a -j campaign.
#pragma once

#include <braid/framework/status.hpp>

namespace braid::framework {

// Effort and results add up. The instances share one corpus, so for its figures the largest counts.
// Crashes of one group count once, whichever instances have them.
void combine(Status& whole, const Status& part);

}  // namespace braid::framework
