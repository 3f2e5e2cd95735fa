#include <braid/framework/team/siblings.hpp>

namespace braid::framework {

Siblings::Siblings(Team team, Member self, Journal& journal, std::size_t max_size)
    : team_(std::move(team)), self_(self), journal_(journal) {
  for (const Member member : team_.members()) {
    if (member == self) continue;
    queues_
        .try_emplace(member, team_.folder(member), team_.name(member), team_.folder(self), max_size)
        .first->second.look();
  }
}

std::optional<Import> Siblings::next() {
  if (std::optional<Import> find = next_seen()) return find;
  for (const Journal::News& news : journal_.news()) {
    const auto queue = queues_.find(news.member);
    if (queue == queues_.end()) continue;
    news.file_name.empty() ? queue->second.look() : queue->second.expect(news.file_name);
  }
  return next_seen();
}

std::optional<Import> Siblings::next_seen() {
  for (auto& [member, queue] : queues_) {
    // The first instance has everything, so the others need not read each other's copies too.
    const bool with_copies = member == Team::first || self_ == Team::first;
    const auto wanted = [&](const EntryName& name) {
      return with_copies || !team_.member_called(name.peer);
    };
    if (std::optional<Import> find = queue.next(wanted)) return find;
  }
  return std::nullopt;
}

void Siblings::save_bookmarks() {
  for (auto& [member, queue] : queues_) queue.save_bookmark();
}

}  // namespace braid::framework
