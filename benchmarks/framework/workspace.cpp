#include "benchmarks/framework/workspace.hpp"

#include <utility>

#include "backends/modules.hpp"

namespace flopworth::benchmarks {
namespace {

constexpr std::uint8_t poison_byte = 0xFF;

}  // namespace

Workspace& Workspace::open_peer(const std::string& id) {
  peer_device_ = backends::open_device(id);
  peer_ = std::make_shared<Workspace>(*peer_device_);
  return *peer_;
}

backends::Buffer Workspace::upload_table(const backends::HostMemory& values) {
  backends::Buffer buffer = device_.allocate(values.size_bytes);
  device_.upload(buffer, values);
  device_.synchronize();
  return buffer;
}

MirroredBuffer Workspace::create_device_output(std::size_t bytes) {
  return outputs_.emplace_back(has_device_copies()
                                   ? MirroredBuffer{.device = device_.allocate(bytes)}
                                   : allocate_mirrored(bytes, Paging::pageable));
}

backends::LaunchFunction Workspace::bind_kernel(
    std::string_view source, std::string name, const KernelConfig& config,
    std::uint64_t group_count, std::vector<backends::KernelArgument> arguments) const {
  return device_.bind_kernel({.source = source,
                              .definitions = config.values,
                              .name = std::move(name),
                              .group_count = group_count,
                              .arguments = std::move(arguments)});
}

void Workspace::generate_inputs() {
  for (const auto& generator : generators_) {
    generator();
  }
}

void Workspace::upload_inputs() {
  for (const MirroredBuffer& input : inputs_) {
    if (has_device_copies() && input.device.handle) {
      device_.upload(input.device, input.host);
    }
  }
}

void Workspace::enqueue_download() {
  for (const MirroredBuffer& output : outputs_) {
    if (has_device_copies() && output.device.handle && output.host.address) {
      device_.download(output.host, output.device);
    }
  }
}

void Workspace::download_outputs() {
  enqueue_download();
  device_.synchronize();
  if (peer_) {
    peer_->download_outputs();
  }
}

void Workspace::poison_outputs() {
  device_.synchronize();
  if (peer_) {
    peer_->poison_outputs();
  }
  for (const MirroredBuffer& output : outputs_) {
    if (output.host.address) {
      backends::fill_host(output.host.address.get(), poison_byte, output.host.size_bytes);
    }
    if (has_device_copies() && output.device.handle) {
      device_.fill(output.device, poison_byte);
    }
  }
  device_.synchronize();
}

void Workspace::poison_device_inputs() {
  for (const MirroredBuffer& input : inputs_) {
    if (has_device_copies() && input.device.handle) {
      device_.fill(input.device, poison_byte);
    }
  }
}

backends::HostMemory Workspace::allocate_on_host(std::size_t bytes, Paging paging) {
  return paging == Paging::pinned ? device_.allocate_pinned(bytes) : backends::allocate_host(bytes);
}

MirroredBuffer Workspace::allocate_mirrored(std::size_t bytes, Paging paging) {
  const backends::HostMemory host = allocate_on_host(bytes, paging);
  return {host,
          has_device_copies() ? device_.allocate(bytes) : backends::Buffer{host.address, bytes}};
}

backends::LaunchFunction chain_launches(std::vector<backends::LaunchFunction> launches) {
  return [launches = std::move(launches)] {
    for (const backends::LaunchFunction& launch : launches) {
      launch();
    }
  };
}

}  // namespace flopworth::benchmarks
