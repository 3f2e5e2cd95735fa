// Gives a finding the fingerprints by which it is known in another build (docs/guides/crashes.md).
//
// Each fingerprint joins the kind of finding, a description of its site, and a scope in which that
// description fits no other site: the module, a named function, or the function that a certain call
// enters. So a look-alike never shares a fingerprint with the original while both exist.
#pragma once

#include <braid/executors/fingerprints/source_text.hpp>
#include <braid/framework/known_findings.hpp>

namespace braid::detail {

class Fingerprinter {
 public:
  explicit Fingerprinter(ProgramCode& code) : code_(code) {}

  // The edges that the run took say which of several merged statements has failed.
  using Edges = std::span<const std::pair<CodeLocation, CodeLocation>>;
  [[nodiscard]] const Identity& identity_of(const Crash& crash, Edges edges);

 private:
  // A frame of the program's own code. A chain is a run of these, the innermost first.
  struct Link {
    ProgramCode::Spot spot;
    binary::Site site;
    bool needs_caller = false;  // It fails for whoever calls it, so its own code says too little.

    [[nodiscard]] bool calls_directly(const Link& callee) const;
    // A hash that fits no other site in the function or, if that is not known, in the module.
    [[nodiscard]] std::optional<std::uint64_t> outline(bool in_known_function) const;
  };
  using Chain = std::span<const Link>;

  [[nodiscard]] std::vector<Link> chain_from(const Crash& crash, std::size_t first, Edges edges);
  [[nodiscard]] std::optional<Link> library_site(const Crash& crash, Edges edges);
  [[nodiscard]] std::vector<Link> chain_of_crash(const Crash& crash, Edges edges);
  [[nodiscard]] std::vector<std::vector<Link>> chains_of(const Crash& crash, Edges edges);
  [[nodiscard]] static Fingerprints by_caller(Chain chain, unsigned depth);
  [[nodiscard]] static Fingerprints of_call(Chain chain, unsigned depth);
  static void add_by_code(Chain chain, Identity& identity);
  static void add_chain(Chain chain, std::uint64_t callees, bool is_sought, Identity& identity);
  static void add_deliberate_end(Chain chain, std::uint64_t callees, Identity& identity);
  [[nodiscard]] Identity identify(const Crash& crash, std::span<const std::vector<Link>> chains,
                                  const std::optional<Link>& in_library);

  ProgramCode& code_;
  SourceText source_;
  std::map<std::uint64_t, Identity> known_;
};

}  // namespace braid::detail
