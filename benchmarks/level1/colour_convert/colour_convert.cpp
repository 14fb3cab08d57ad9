#include "benchmarks/level1/colour_convert/colour_convert.hpp"

#include <algorithm>
#include <mdspan>

#include "benchmarks/framework/checks.hpp"
#include "benchmarks/level1/colour_convert/colour_convert.kernel.hpp"

namespace flopworth::benchmarks::colour_convert {
namespace {

constexpr std::uint64_t frame_pixels = 1080 * row_pixels;

std::vector<ProblemSize> list_sizes(const SizingContext& sizing) {
  return {{sizing.choose_n({frame_pixels, 4 * frame_pixels, 16 * frame_pixels, 64 * frame_pixels},
                           divide_round_up(2 * sizing.with_smaller_arrays().array_bytes, 3))}};
}

ResourceRequirements get_requirements(const Problem& problem) {
  const std::uint64_t pixels = round_up(problem.n, 2 * row_pixels);
  return {.work = {.bytes = multiply_checked({pixels / 2, 9}), .items = pixels},
          .array_bytes = 3 * pixels,
          .array_count = 2};
}

// The reference is derived in floating point from BT.601's luma weights. The kernels use fixed
// point, so a value may differ by 18/16 of a step.
void check_output(std::span<const std::uint8_t> luma, std::span<const std::uint8_t> chroma,
                  std::span<const std::uint8_t> planes) {
  constexpr float red_weight = 0.299F;
  constexpr float blue_weight = 0.114F;
  const std::uint64_t row_count = luma.size() / row_pixels;
  const std::mdspan y(luma.data(), row_count, row_pixels);
  const std::mdspan uv(chroma.data(), row_count / 2, row_pixels);
  const std::mdspan rgb(planes.data(), 3, row_count, row_pixels);
  const auto check_row = [&](std::uint64_t row) {
    std::array<std::array<float, row_pixels>, 3> colours;
    for (std::size_t i = 0; i < row_pixels; i += 2) {
      const float red =
          static_cast<float>(uv[row / 2, i + 1] - 128) * (255.0F / 112 * (1 - red_weight));
      const float blue =
          static_cast<float>(uv[row / 2, i] - 128) * (255.0F / 112 * (1 - blue_weight));
      const float green =
          (red_weight * red + blue_weight * blue) * (-1 / (1 - red_weight - blue_weight));
      for (const std::size_t pixel : {i, i + 1}) {
        const float grey = static_cast<float>(y[row, pixel] - 16) * (255.0F / 219);
        colours[0][pixel] = grey + red;
        colours[1][pixel] = grey + green;
        colours[2][pixel] = grey + blue;
      }
    }
    for (std::size_t plane = 0; plane < 3; ++plane) {
      int mismatch_count = 0;
      for (std::size_t i = 0; i < row_pixels; ++i) {
        const int expected = std::clamp(static_cast<int>(16 * colours[plane][i]), 0, 16 * 255);
        mismatch_count += std::abs(16 * rgb[plane, row, i] - expected) > 18 ? 1 : 0;
      }
      expect_near("the count of wrong colour values in row", row, mismatch_count, 0, 0);
    }
  };
  backends::for_each_index(row_count, check_row, 16);
}

Experiment prepare_experiment(Workspace& workspace, const Problem& problem) {
  const std::uint64_t row_pair_count = divide_round_up(problem.n, 2 * row_pixels);
  const auto create_random_input = [&](std::uint64_t bytes, std::uint64_t seed) {
    return MirroredArray<std::uint8_t>{workspace.create_indexed_input<std::uint64_t>(
        bytes / 8, [=](auto i) { return get_random_bits(seed, i); })};
  };
  const auto luma = create_random_input(2 * row_pair_count * row_pixels, 1);
  const auto chroma = create_random_input(row_pair_count * row_pixels, 2);
  const auto planes = workspace.create_output<std::uint8_t>(3 * luma.host.size_bytes);
  const Job job{luma.device, chroma.device, planes.device, row_pair_count};
  return {.bind_cpu = [=](const KernelConfig&) { return bind_cpu(job); },
          .bind_device =
              [=, &workspace](KernelConfig config) {
                config.values["ROW_WORDS"] = row_pixels / 4;
                const std::uint64_t chroma_words = row_pair_count * row_pixels / 4;
                return workspace.bind_kernel(
                    colour_convert_kernel, "convert_colours", config,
                    divide_round_up(chroma_words,
                                    config["GROUP_SIZE"] * config["WIDTH"] * config["STEPS"]),
                    {job.luma, job.chroma, job.planes, chroma_words});
              },
          .check = [=] { check_output(luma.values(), chroma.values(), planes.values()); }};
}

}  // namespace

Benchmark declare_benchmark() {
  return {.name = "colour-convert",
          .level = 1,
          .summary =
              "Video conversion from YUV to RGB: little arithmetic, and 3 output bytes per pixel",
          .work_description = "n pixels, rounded up to pairs of rows of 1920",
          .unit = unit::gigapixels,
          .cases = {"nv12"},
          .depends_on_precision = false,
          .memory_bound = true,
          .study_n = 64 * frame_pixels,
          .configs = concatenate_configs(
              {{{KernelTarget::native}},
               list_gpu_configs({"GROUP_SIZE", "WIDTH", "STEPS"},
                                {{256, 1, 2}, {128, 1, 4}, {256, 1, 1}, {256, 1, 4}, {256, 1, 8}}),
               {{KernelTarget::opencl_cpu, {{"STEPS", 480}}}}}),
          .list_sizes = list_sizes,
          .get_requirements = get_requirements,
          .prepare_fp32 = prepare_experiment};
}

}  // namespace flopworth::benchmarks::colour_convert
