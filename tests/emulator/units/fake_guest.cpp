#include "fake_guest.hpp"

#include <sys/mman.h>

namespace braid::test {
namespace {

constexpr std::size_t channel_size = sizeof(protocol::Channel) + (1 << 16);

}  // namespace

void FakeGuest::Unmap::operator()(protocol::Channel* channel) const {
  munmap(channel, channel_size);
}

FakeGuest::FakeGuest(std::string_view input, Containment containment)
    : channel_(static_cast<protocol::Channel*>(mmap(nullptr, channel_size, PROT_READ | PROT_WRITE,
                                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                                                    0))),
      input_path(scratch_.write("input", "")) {
  protocol::Config& config = channel_->config;
  config.input_path.set(input_path);
  config.scratch.set(std::string(scratch_.path()));
  config.show_output = true;
  for (protocol::Job& job : channel_->jobs) job.time_limit = job.idle_limit = std::chrono::hours(1);
  config.containment.on = containment == Containment::on;
  config.containment.overlay.set(std::string(scratch_ / "overlay"));
  config.containment.working_directory.set(std::string(working_directory.path()));
  config.containment.quota.disk = 1 << 20;
  std::ranges::copy(input, channel_->inputs());
  channel_->current_job().input_size = static_cast<std::uint32_t>(input.size());

  runtime = std::make_unique<runtime::Runtime>(*channel_, 0, "");
  runtime->files.start_program(true);
  runtime->lifecycle.snapshot();
  runtime->lifecycle.start_worker(false);
  runtime->lifecycle.start_run();
}

void FakeGuest::next_run() {
  runtime->lifecycle.restore();
  runtime->lifecycle.start_run();
}

}  // namespace braid::test
