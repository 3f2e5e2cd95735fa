// The code of the target's modules, each of which is read once, when it is first needed. A region
// is the part of a file that one graph covers, and a spot is one instruction in a region.
#pragma once

#include <list>

#include <braid/base/records/module.hpp>
#include <braid/binary/matching/descriptions.hpp>

namespace braid::detail {

class ProgramCode {
 public:
  struct File {
    explicit File(const Module& of);

    Module module;
    binary::ModuleFile code;
    std::uint64_t content_hash;
  };

  struct Region {
    Region(const File& within, std::uint32_t offset) : file(within), graph(within.code, offset) {}

    const File& file;
    binary::CodeGraph graph;
    binary::Descriptions descriptions{graph};
  };

  struct Spot {
    Region* region;
    binary::CodeGraph::Node node;

    [[nodiscard]] const binary::Step& step() const { return region->graph[node]; }
    [[nodiscard]] const binary::CodeGraph::Routine& owner() const {
      return region->graph.owner_of(node);
    }
    [[nodiscard]] CodeLocation location_of(binary::CodeGraph::Node other) const {
      return CodeLocation{region->file.module.id} << 32 | region->graph[other].offset;
    }
  };

  void set_modules(std::vector<Module> modules) { modules_ = std::move(modules); }

  // Null for code that is in no file.
  [[nodiscard]] const File* file_at(CodeLocation location);

  // Nothing unless it is an instruction of a known function.
  [[nodiscard]] std::optional<Spot> spot_at(CodeLocation location);

 private:
  std::vector<Module> modules_;
  std::map<std::uint32_t, File> files_;
  std::list<Region> regions_;
};

}  // namespace braid::detail
