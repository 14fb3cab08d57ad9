#include "benchmarks/cluster/message_buffer.hpp"

#include "benchmarks/framework/checks.hpp"

namespace flopworth::benchmarks {

MessageBuffer::MessageBuffer(const RankContext& context, const MirroredBuffer& array)
    : device_(&context.get_device()), path_(context.path), buffer_(array.device) {
  if (path_ == BufferPath::staged) {
    staging_ =
        context.workspace.create_host_output<std::byte>(buffer_.size_bytes, Paging::pinned).host;
  } else if (path_ == BufferPath::host) {
    staging_ = array.host;
  }
  bytes_ = path_ == BufferPath::direct
               ? backends::ByteSpan(buffer_.as<std::byte>(), buffer_.size_bytes)
               : backends::ByteSpan(staging_.as<std::byte>(), staging_.size_bytes);
}

Step MessageBuffer::make_download_step(std::size_t count) const {
  if (path_ != BufferPath::staged) {
    return make_sync_step();
  }
  return {Activity::transfer, [*this, count] {
            device_->download({staging_.address, count}, buffer_);
            device_->synchronize();
          }};
}

Step MessageBuffer::make_sync_step() const {
  return {Activity::transfer, path_ == BufferPath::direct ? [*this] { device_->synchronize(); }
                                                          : backends::LaunchFunction()};
}

// It synchronizes, since the next receive may overwrite the staging memory immediately.
Step MessageBuffer::make_upload_step(std::size_t count) const {
  if (path_ != BufferPath::staged) {
    return {Activity::transfer};
  }
  return {Activity::transfer, [*this, count] {
            device_->upload(buffer_, {staging_.address, count});
            device_->synchronize();
          }};
}

MirroredBuffer create_scratch_array(const RankContext& context, std::size_t bytes) {
  return context.workspace.create_device_output(std::max<std::size_t>(bytes, 16));
}

Payload::Payload(const RankContext& context, std::size_t count,
                 const std::function<void(std::span<double>)>& adjust)
    : sent(context.workspace.create_random_input<double>(count, Paging::pageable, adjust)),
      received(context.path == BufferPath::host
                   ? context.workspace.create_host_output<double>(count, Paging::pageable)
                   : context.workspace.create_output<double>(count, Paging::pageable)),
      send_buffer(context, sent),
      receive_buffer(context, received) {}

void expect_payload(std::span<const double> received, std::uint64_t seed) {
  std::vector<double> expected(received.size());
  fill_uniform(expected, seed);
  expect_each(received, 0, [&](std::uint64_t i) { return expected[i]; });
}

std::vector<ProblemSize> list_message_sizes(const SizingContext& sizing,
                                            const std::vector<std::uint64_t>& quick_bytes,
                                            const std::vector<std::uint64_t>& full_bytes) {
  if (sizing.n > 0) {
    return {{sizing.n}};
  }
  std::vector<ProblemSize> sizes;
  for (const std::uint64_t bytes : sizing.quick ? quick_bytes : full_bytes) {
    sizes.push_back({bytes / sizeof(double)});
  }
  return sizes;
}

}  // namespace flopworth::benchmarks
