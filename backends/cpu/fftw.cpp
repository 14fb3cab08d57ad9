// FFTs through the FFTW3 interface of FFTW or MKL. FFTW is under the GPL, so it is loaded at run
// time and never linked.
#include <fftw3.h>

#include <format>
#include <map>
#include <memory>
#include <utility>

#include "backends/cpu/mkl.hpp"
#include "backends/host/threads.hpp"
#include "backends/host/topology.hpp"
#include "backends/interface/library.hpp"
#include "common/cache.hpp"

namespace flopworth::backends {
namespace {

// FFTW_MEASURE can take minutes for a long transform. After this timeout, FFTW estimates the rest.
constexpr double planning_timeout_seconds = 10;

// A shorter transform takes less time than waking the threads.
constexpr std::uint64_t min_threaded_length = 1 << 14;

// The functions of one precision. The two precisions differ only in prefix and pointer types.
class FftwApi {
 public:
  FftwApi(SharedObject library, std::string prefix, bool is_fftw)
      : library_(library), prefix_(std::move(prefix)), is_fftw_(is_fftw) {
    if (find<int()>("init_threads")() == 0) {
      throw Unsupported(prefix_ + "init_threads failed");
    }
  }

  std::shared_ptr<void> create_plan(const FourierTransform& transform, std::uint64_t count,
                                    int plan_thread_count) const {
    find<void(int)>("plan_with_nthreads")(plan_thread_count);
    if (!is_fftw_) {
      library_.find<void(int)>("MKL_Set_Num_Threads")(plan_thread_count);
    }
    const int length = to_library_int(transform.length);
    const std::string wisdom_key = prefix_ + "wisdom for " + get_host_topology().host.cpu;
    if (is_fftw_) {
      find<int(const char*)>("import_wisdom_from_string")(read_cache(wisdom_key).c_str());
      find<void(double)>("set_timelimit")(planning_timeout_seconds);
    }
    void* plan = find<void*(int, const int*, int, void*, const int*, int, int, void*, const int*,
                            int, int, int, unsigned)>("plan_many_dft")(
        1, &length, to_library_int(count), transform.input.handle.get(), nullptr, 1, length,
        transform.output.handle.get(), nullptr, 1, length,
        transform.is_inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_MEASURE | FFTW_PRESERVE_INPUT);
    if (plan == nullptr) {
      throw Unsupported(std::format("the FFT library has no plan for length {}", length));
    }
    if (is_fftw_) {
      const std::unique_ptr<char, decltype(&std::free)> wisdom(
          find<char*()>("export_wisdom_to_string")(), std::free);
      write_cache(wisdom_key, wisdom ? wisdom.get() : "");
    }
    return {plan, find<void(void*)>("destroy_plan")};
  }

  template <typename Symbol>
  Symbol* find(const char* name) const {
    return library_.find<Symbol>(prefix_ + name);
  }

 private:
  SharedObject library_;
  std::string prefix_;
  bool is_fftw_;
};

class Fftw final : public OperationLibrary<FourierTransform> {
 public:
  Fftw(FftwApi fp32, FftwApi fp64, std::string version)
      : fp32_(std::move(fp32)), fp64_(std::move(fp64)), version_(std::move(version)) {}

  std::string get_version() const override { return version_; }

  // Each pinned thread runs a serial plan on its subrange of the batch. A batch that would leave
  // half of the threads idle gets one multithreaded plan, on the same OpenMP threads.
  LaunchFunction bind(const FourierTransform& transform) override {
    const FftwApi& api = transform.precision == Precision::fp32 ? fp32_ : fp64_;
    const auto execute = api.find<void(void*, void*, void*)>("execute_dft");
    if (2 * transform.batch_size <= get_thread_count() && transform.length >= min_threaded_length) {
      return [=, plan = api.create_plan(transform, transform.batch_size,
                                        static_cast<int>(get_thread_count()))] {
        execute(plan.get(), transform.input.handle.get(), transform.output.handle.get());
      };
    }
    const std::uint64_t transform_bytes =
        2 * transform.length * get_precision_bytes(transform.precision);
    // A plan may only run on arrays with the 16-byte alignment that it was created for.
    const std::uint64_t grain = transform_bytes % 16 == 0 ? 1 : 2;
    std::map<std::uint64_t, std::shared_ptr<void>> plans;
    for (unsigned thread = 0; thread < get_thread_count(); ++thread) {
      const std::uint64_t count =
          get_subrange(transform.batch_size, grain, get_thread_count(), thread).size();
      if (count > 0 && !plans.contains(count)) {
        plans[count] = api.create_plan(transform, count, 1);
      }
    }
    return [=] {
      parallel_for(transform.batch_size, grain, [&](IndexRange range) {
        execute(plans.at(range.size()).get(),
                transform.input.as<char>() + range.begin * transform_bytes,
                transform.output.as<char>() + range.begin * transform_bytes);
      });
    };
  }

 private:
  FftwApi fp32_;
  FftwApi fp64_;
  std::string version_;
};

}  // namespace

Library* flopworth_open_library(Device& /*device*/, const std::string& variant) {
  if (variant == "mkl") {
    const SharedObject mkl = load_mkl();
    return new Fftw({mkl, "fftwf_", false}, {mkl, "fftw_", false}, get_mkl_version(mkl));
  }
  // Loading these also loads the serial libraries.
  const SharedObject fp32("libfftw3f_omp.so.3");
  const SharedObject fp64("libfftw3_omp.so.3");
  return new Fftw({fp32, "fftwf_", true}, {fp64, "fftw_", true},
                  fp64.find<const char>("fftw_version"));
}

}  // namespace flopworth::backends
