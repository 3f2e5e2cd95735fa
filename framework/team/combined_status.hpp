// One picture of all the instances of a -j campaign.
#pragma once

#include <braid/framework/status.hpp>

namespace braid::framework {

// Adds one instance's status to the whole. Effort and findings are summed. The instances share one
// corpus, so its figures are the largest of any. A crash group counts once, however many instances
// have it.
void combine(Status& whole, const Status& part);

}  // namespace braid::framework
