// Brings one instance of a -j campaign what the others have found. It lists their queues once, and
// from then on follows the journal, so the cost does not grow with the queues.
#pragma once

#include <map>
#include <optional>

#include <braid/framework/team/journal.hpp>
#include <braid/framework/team/peer_queue.hpp>
#include <braid/framework/team/team.hpp>

namespace braid::framework {

class Siblings {
 public:
  Siblings(Team team, Member self, Journal& journal, std::size_t max_size);

  [[nodiscard]] std::optional<Import> next();
  void save_bookmarks();

 private:
  [[nodiscard]] std::optional<Import> next_seen();

  Team team_;
  Member self_;
  Journal& journal_;
  std::map<Member, PeerQueue> queues_;
};

}  // namespace braid::framework
