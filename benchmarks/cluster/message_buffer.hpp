// Exposes arrays to a CollectiveBackend by any BufferPath, and generates and checks the payloads of
// the network benchmarks.
#pragma once

#include <span>
#include <vector>

#include "benchmarks/cluster/cluster_benchmark.hpp"

namespace flopworth::benchmarks {

class MessageBuffer {
 public:
  // BufferPath::host uses the host copy of `array`, and the other paths its device copy.
  MessageBuffer(const RankContext& context, const MirroredBuffer& array);

  backends::ByteSpan get_bytes() const { return bytes_; }

  // Must precede a send of the first `count` bytes. It synchronizes the device.
  Step make_download_step(std::size_t count) const;
  Step make_download_step() const { return make_download_step(bytes_.size()); }
  // Must precede a receive, if a kernel may still be reading the buffer.
  Step make_sync_step() const;
  // Must follow a receive of the first `count` bytes.
  Step make_upload_step(std::size_t count) const;
  Step make_upload_step() const { return make_upload_step(bytes_.size()); }

 private:
  backends::Device* device_;
  BufferPath path_;
  backends::Buffer buffer_;
  backends::HostMemory staging_;
  backends::ByteSpan bytes_;
};

// Scratch memory on the device. It is poisoned with the outputs, and is never downloaded.
MirroredBuffer create_scratch_array(const RankContext& context, std::size_t bytes);

// The configuration of a kernel that is not tuned, for this rank's device and precision.
inline KernelConfig make_untuned_config(const RankContext& context,
                                        backends::MacroDefinitions values) {
  return make_untuned_config(context.get_device().get_info(),
                             backends::get_precision_bytes(context.problem.precision),
                             std::move(values));
}

// The arrays of `count` doubles that one rank sends and receives.
struct Payload {
  Payload(const RankContext& context, std::size_t count,
          const std::function<void(std::span<double>)>& adjust = {});

  MirroredArray<double> sent, received;
  MessageBuffer send_buffer, receive_buffer;
};

// Throws WrongResult unless `received` holds the random values of `seed`, bit for bit.
void expect_payload(std::span<const double> received, std::uint64_t seed);

// The size from --n, or else the given message sizes, converted from bytes to doubles.
std::vector<ProblemSize> list_message_sizes(const SizingContext& sizing,
                                            const std::vector<std::uint64_t>& quick_bytes,
                                            const std::vector<std::uint64_t>& full_bytes);

}  // namespace flopworth::benchmarks
