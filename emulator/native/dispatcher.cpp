// Runs translated code, and does what that cannot do by itself: translating on, following an
// indirect jump for the first time, and recovering from faults.
#include <ucontext.h>

#include <utility>

#include <braid/emulator/native/records.hpp>
#include <braid/emulator/native/stints.hpp>
#include <braid/emulator/native/translator.hpp>

namespace braid::runtime::native {
namespace {

class Dispatcher {
 public:
  explicit Dispatcher(std::unique_ptr<CodeBuffer> buffer) : buffer_(std::move(buffer)) {}

  bool execute(Address pc, std::uint8_t space_number, bool watched) {
    CodeSpace* const space = space_to_translate(space_number, watched);
    const Code code =
        space != nullptr && !stints_.are_futile_from(pc) ? entrance(*space, pc) : nullptr;
    // TCG may set the flags in between.
    if (std::exchange(machine_.exit, Exit::declined) != Exit::out_of_fuel)
      machine_.flags_source = {};
    if (code == nullptr) {
      stints_.note_tcg_is_next();
      return false;
    }

    bridge_lend_cpu(&machine_.cpu);
    const int fuel = machine_.cpu.fuel;
    run_until_stopped(*space, code);
    stints_.note_stint(pc, fuel - machine_.cpu.fuel,
                       machine_.exit != Exit::system_call && machine_.exit != Exit::out_of_fuel);
    machine_.cpu.pc = machine_.detail;
    if (machine_.exit == Exit::missed) --machine_.cpu.fuel;
    bridge_take_back_cpu(&machine_.cpu);
    if (watched) drain_comparisons(machine_);
    if (machine_.exit == Exit::missed) follow(*space, space->site(machine_.site), machine_.detail);
    if (machine_.exit == Exit::out_of_fuel) bridge_refuel_if_empty();
    if (machine_.exit == Exit::system_call) bridge_enter_kernel();
    if (machine_.exit == Exit::declined) {
      stints_.note_tcg_is_next();
      bridge_leave_block_to_tcg();
    }
    return true;
  }

  // TCG runs the instruction again. It then faults, if it does, in the way that TCG's always do.
  bool recover(int signal, const siginfo_t& info, mcontext_t& context) {
    constexpr greg_t by_write = 2;
    constexpr std::array in_context = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                       REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10};
    const auto origin = buffer_->origin_of(reinterpret_cast<Code>(context.gregs[REG_RIP]));
    if (!origin) return false;
    if (signal == SIGSEGV && info.si_code == SEGV_ACCERR &&
        (context.gregs[REG_ERR] & by_write) != 0 &&
        braid_hook_write_fault(reinterpret_cast<Address>(info.si_addr))) {
      return true;
    }
    if (origin->borrowed) {
      context.gregs[in_context[static_cast<std::size_t>(*origin->borrowed)]] =
          static_cast<greg_t>(machine_.borrowed);
    }
    context.gregs[REG_R11] = static_cast<greg_t>(origin->pc);
    context.gregs[REG_RIP] = reinterpret_cast<greg_t>(buffer_->exit(Exit::declined));
    return true;
  }

  void invalidate(Address first, Address last, std::uint8_t space_number) {
    for (const auto& space : spaces_[space_number]) {
      if (space && space->invalidate(first, last)) tail_ = {};
    }
  }

  void forget_jumps(Address first, Address last, std::uint8_t space_number) {
    for (const auto& space : spaces_[space_number]) {
      if (space) space->forget_jumps(first, last);
    }
  }

  void warm(const Transfer& transfer, std::uint8_t space_number, bool watched) {
    CodeSpace* const space = space_to_translate(space_number, watched);
    if (space == nullptr) return;
    Module* const source = space->module_at(transfer.from != 0 ? transfer.from : transfer.to);
    if (source == nullptr) return;
    if (transfer.is_direct()) {
      const auto known = source->links.find({transfer.from, transfer.to});
      if (known == source->links.end()) {
        if (transfer.from == 0) std::ignore = entrance(*space, *source, transfer.to);
      } else if (known->second.fragment == nullptr) {
        translate(*space, known->second);
      }
    } else if (transfer.kind == Transfer::Kind::function_return) {
      enter_in_table(*space, {transfer, 0}, transfer.to, true);
    } else if (const auto site = source->sites.find(transfer.from); site != source->sites.end()) {
      enter_in_table(*space, space->site(site->second), transfer.to, true);
    }
  }

 private:
  // These exits change nothing that QEMU has to know of.
  void run_until_stopped(CodeSpace& space, Code code) {
    for (;;) {
      machine_.pointer_bits = bridge_watched.calls != 0 ? ~(page_size - 1) : 0;
      run(machine_, code);
      if (machine_.exit == Exit::called) {
        log_call(machine_);
        code = reinterpret_cast<Code>(machine_.detail);
      } else if (machine_.exit == Exit::unlinked) {
        Link& link = *reinterpret_cast<Link*>(machine_.detail);
        if (is_full(space)) return follow_untranslated(link);
        code = translate(space, link);
      } else {
        return;
      }
    }
  }

  // There is no room for the fragment, so this does what its first instructions would.
  void follow_untranslated(const Link& link) {
    mend_stack(link.transfer);
    if (link.counter != nullptr) ++*link.counter;
    if (link.transfer.burns_fuel()) --machine_.cpu.fuel;
    machine_.exit = Exit::out_of_fuel;
    machine_.detail = link.transfer.to;
  }

  [[nodiscard]] bool is_full(const CodeSpace& space) const {
    return buffer_->is_almost_full() || space.is_almost_out_of_salts();
  }

  // Null once there is no more room. TCG then takes over.
  CodeSpace* space_to_translate(std::uint8_t number, bool watched) {
    std::unique_ptr<CodeSpace>& space = spaces_[number][watched ? 1 : 0];
    if (!space && !buffer_->is_almost_full())
      space = std::make_unique<CodeSpace>(*buffer_, watched);
    return space && !is_full(*space) ? space.get() : nullptr;
  }

  Translator translator(CodeSpace& space, Module& module) {
    return {*buffer_, tail_, space, module};
  }

  Code entrance(CodeSpace& space, Address pc) {
    CodeSpace::Recent& recent = space.recent(pc);
    if (recent.pc == pc) return recent.code;
    Module* const module = space.module_at(pc);
    if (module == nullptr) return nullptr;
    recent = {pc, entrance(space, *module, pc)};
    return recent.code;
  }

  Code entrance(CodeSpace& space, Module& module, Address pc) {
    if (const auto known = module.entrances.find(pc); known != module.entrances.end())
      return known->second;
    translate(space, translator(space, module).link_for({.to = pc}));
    return module.entrances.at(pc);
  }

  Code translate(CodeSpace& space, Link& link) {
    translator(space, *link.module).translate(link);
    report(space, link.transfer);
    return link.fragment;
  }

  static void report(const CodeSpace& space, const Transfer& transfer) {
    runtime_translated_fragment({transfer.from, transfer.to,
                                 static_cast<std::uint8_t>(transfer.kind), transfer.length,
                                 space.watched});
  }

  // Does what the fragment of a transfer would have done, but for its counter and its fuel.
  void mend_stack(const Transfer& transfer) const {
    auto* const top = reinterpret_cast<Address*>(machine_.value_of(Register::rsp));
    const Address return_address = transfer.return_address();
    if (transfer.is_call()) std::memcpy(top, &return_address, sizeof *top);
    if (transfer.kind == Transfer::Kind::function_return)
      std::memcpy(top - 1, &transfer.to, sizeof *top);
  }

  // A wild target is no edge. TCG raises its fault.
  void follow(CodeSpace& space, Site site, Address target) {
    site.transfer.to = target;
    mend_stack(site.transfer);
    if (space.watched && site.transfer.may_enter_function()) log_call(machine_);
    const bool may_cache = bridge_pass_indirect_jump(site.transfer.from, target);
    if ((bridge_cached_protection(target) & PROT_EXEC) == 0) return;
    if (std::uint16_t* const counter = site.transfer.counter()) ++*counter;
    if (may_cache && !is_full(space)) enter_in_table(space, site, target, false);
  }

  // A pad that has been reported is in the table, unless the guest has just missed it.
  void enter_in_table(CodeSpace& space, Site site, Address target, bool is_warming) {
    Module* const module = space.module_at(target);
    if (module == nullptr) return;
    const bool is_return = site.transfer.kind == Transfer::Kind::function_return;
    if (is_return) site.transfer = {.kind = Transfer::Kind::function_return};
    site.transfer.to = target;

    const Module::Key key{site.salt, target};
    auto known = module->pads.find(key);
    if (known == module->pads.end()) {
      const Pad made = translator(space, *module).translate_pad(site.transfer);
      known = module->pads.insert_or_assign(key, made).first;
    }
    const bool was_reported = std::exchange(known->second.is_reported, true);
    if (was_reported && is_warming) return;
    (is_return ? space.returns : space.jumps).insert(target, site.salt, known->second);
    if (!was_reported) report(space, site.transfer);
  }

  std::unique_ptr<CodeBuffer> buffer_;
  Machine& machine_ = buffer_->machine();
  Tail tail_;
  Stints stints_;
  std::array<std::array<std::unique_ptr<CodeSpace>, 2>, 256> spaces_;
};

Dispatcher* the_dispatcher = nullptr;

// Translated code leaves the host's signals no room on the stack, which is the guest's.
void give_signals_a_stack() {
  static std::array<std::uint8_t, 256 << 10> memory;
  const stack_t stack{memory.data(), 0, memory.size()};
  sigaltstack(&stack, nullptr);
}

}  // namespace

extern "C" {

bool native_start(const uint16_t* counters, size_t count) {
  std::unique_ptr<CodeBuffer> buffer =
      host_is_able() ? CodeBuffer::near({counters, count}) : nullptr;
  if (!buffer) return false;
  give_signals_a_stack();
  the_dispatcher = new Dispatcher(std::move(buffer));
  return true;
}

bool native_execute(uint64_t pc, uint8_t space, bool watched) {
  return the_dispatcher->execute(pc, space, watched);
}

bool native_recover(int signal, const siginfo_t* info, ucontext_t* context) {
  return the_dispatcher->recover(signal, *info, context->uc_mcontext);
}

void native_invalidate(uint64_t start, uint64_t last, uint8_t space) {
  the_dispatcher->invalidate(start, last, space);
}

void native_forget_jumps(uint64_t start, uint64_t last, uint8_t space) {
  the_dispatcher->forget_jumps(start, last, space);
}

void native_warm(BridgeFragment fragment, uint8_t space) {
  the_dispatcher->warm({Transfer::Kind{fragment.kind}, fragment.length, fragment.from, fragment.to},
                       space, fragment.watched);
}

}  // extern "C"

}  // namespace braid::runtime::native
