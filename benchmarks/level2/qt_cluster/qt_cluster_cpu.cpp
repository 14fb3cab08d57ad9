// Quality-threshold clustering on the CPU, with one set per thread and one eligible point per lane.
// A candidate is grown again only after a cluster takes one of its members.
#include <algorithm>
#include <atomic>
#include <bitset>

#include "benchmarks/level2/qt_cluster/qt_cluster.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/level2/qt_cluster/qt_cluster_cpu.cpp"
#include <hwy/foreach_target.h>

#include "benchmarks/framework/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace flopworth::benchmarks::HWY_NAMESPACE {
namespace {

using qt_cluster::set_points;

class Clusterer {
 public:
  explicit Clusterer(const std::uint32_t* points) {
    for (std::uint32_t i = 0; i < set_points; ++i) {
      x_[i] = static_cast<float>(points[i] & 0xFFFF);
      y_[i] = static_cast<float>(points[i] >> 16);
    }
  }

  void assign_labels(std::uint32_t* labels) {
    std::array<Members, set_points> candidates;
    std::array<std::size_t, set_points> sizes{};
    Members unassigned;
    Members cluster;
    for (unassigned.set(); unassigned.any(); unassigned &= ~cluster) {
      for (std::uint32_t seed = 0; seed < set_points; ++seed) {
        if (!unassigned[seed]) {
          sizes[seed] = 0;
        } else if (sizes[seed] == 0 || (candidates[seed] & cluster).any()) {
          candidates[seed] = grow_candidate(seed);
          sizes[seed] = candidates[seed].count();
        }
      }
      const std::uint32_t best_seed = std::ranges::max_element(sizes) - sizes.begin();
      cluster = candidates[best_seed];
      for (std::uint32_t point = 0; point < set_points; ++point) {
        if (cluster[point]) {
          labels[point] = best_seed;
          x_[point] = assigned_x;
        }
      }
    }
  }

 private:
  using Members = std::bitset<set_points>;
  using Key = std::int32_t;  // 256 * (squared distance to the farthest member) + point
  static constexpr float assigned_x = -1536;
  static constexpr Key excluded_key = (qt_cluster::threshold_squared + 1) << 8;
  static constexpr std::size_t capacity = set_points + lanes<float>;

  // Exact in FP32, since the squared distances are integers below 2^23.
  HWY_INLINE Vector<Key> compute_keys(Vector<float> x, Vector<float> y, Vector<Key> points,
                                      std::uint32_t member) const {
    const Tag<float> tag;
    x -= hn::Set(tag, x_[member]);
    y -= hn::Set(tag, y_[member]);
    const auto keys = hn::ShiftLeft<8>(hn::ConvertTo(Tag<Key>(), hn::MulAdd(x, x, y * y))) | points;
    return hn::IfThenElse(points == hn::Set(Tag<Key>(), static_cast<Key>(member)),
                          hn::Set(Tag<Key>(), excluded_key), keys);
  }

  Members grow_candidate(std::uint32_t seed) const {
    const Tag<float> tag;
    const Tag<Key> key_tag;
    std::array<float, capacity> x;
    std::array<float, capacity> y;
    std::array<Key, capacity> keys;
    std::size_t length = 0;
    auto min_keys = hn::Set(key_tag, excluded_key);
    for (std::size_t index = 0; index < set_points; index += lanes<float>) {
      const auto x_vector = hn::LoadU(tag, &x_[index]);
      const auto y_vector = hn::LoadU(tag, &y_[index]);
      const auto key_vector =
          compute_keys(x_vector, y_vector, hn::Iota(key_tag, static_cast<Key>(index)), seed);
      const auto is_eligible = key_vector < hn::Set(key_tag, excluded_key);
      hn::StoreU(hn::Compress(x_vector, hn::RebindMask(tag, is_eligible)), tag, &x[length]);
      hn::StoreU(hn::Compress(y_vector, hn::RebindMask(tag, is_eligible)), tag, &y[length]);
      hn::StoreU(hn::Compress(key_vector, is_eligible), key_tag, &keys[length]);
      length += hn::CountTrue(key_tag, is_eligible);
      min_keys = hn::Min(min_keys, key_vector);
    }
    hn::StoreU(hn::Zero(tag), tag, &x[length]);
    hn::StoreU(hn::Zero(tag), tag, &y[length]);
    hn::StoreU(hn::Set(key_tag, excluded_key), key_tag, &keys[length]);

    Members members;
    members.set(seed);
    for (Key next = 0; (next = hn::GetLane(hn::MinOfLanes(key_tag, min_keys))) < excluded_key;) {
      members.set(next & 255);
      min_keys = hn::Set(key_tag, excluded_key);
      for (std::size_t index = 0; index < length; index += lanes<float>) {
        const auto old_keys = hn::LoadU(key_tag, &keys[index]);
        const auto key_vector =
            hn::Max(old_keys, compute_keys(hn::LoadU(tag, &x[index]), hn::LoadU(tag, &y[index]),
                                           old_keys & hn::Set(key_tag, 255), next & 255));
        hn::StoreU(key_vector, key_tag, &keys[index]);
        min_keys = hn::Min(min_keys, key_vector);
      }
    }
    return members;
  }

  std::array<float, set_points> x_{}, y_{};
};

backends::LaunchFunction bind_clustering(const qt_cluster::Job& job) {
  return [job] {
    std::atomic<std::uint64_t> next = 0;
    backends::run_on_each_thread([&](unsigned) {
      for (std::uint64_t set = next++; set < job.set_count; set = next++) {
        Clusterer(job.points.as<std::uint32_t>() + set * set_points)
            .assign_labels(job.labels.as<std::uint32_t>() + set * set_points);
      }
    });
  };
}

}  // namespace
}  // namespace flopworth::benchmarks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace flopworth::benchmarks {
HWY_EXPORT(bind_clustering);
backends::LaunchFunction qt_cluster::bind_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(bind_clustering)(job);
}
}  // namespace flopworth::benchmarks
#endif
