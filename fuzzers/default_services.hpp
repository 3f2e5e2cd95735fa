// Gives --cluster to every fuzzer that does not name its own services. To leave it out, and libnats
// with it, end the fuzzer's parts with `Console{}, NoServices{}`.
#pragma once

#include <braid/cluster/cluster_node.hpp>
#include <braid/framework/roles.hpp>

namespace braid {

struct DefaultServices : CampaignServices<ClusterNode> {};

}  // namespace braid
