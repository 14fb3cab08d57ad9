// Reads sensors through NVML, which is installed with NVIDIA's driver. Many toolkits lack nvml.h,
// so the signatures and constants are declared here, as in CUDA 13. A status of 0 is success.

#include <array>
#include <format>
#include <utility>

#include "backends/telemetry/sensors.hpp"
#include "common/errors.hpp"
#include "common/shared_object.hpp"

namespace flopworth::backends {
namespace {

using Count = unsigned long long;

constexpr int die_sensor = 0;            // NVML_TEMPERATURE_GPU
constexpr int multiprocessor_clock = 1;  // NVML_CLOCK_SM
constexpr int memory_clock = 2;          // NVML_CLOCK_MEM
constexpr int corrected = 0;             // NVML_MEMORY_ERROR_TYPE_CORRECTED
constexpr int uncorrected = 1;           // NVML_MEMORY_ERROR_TYPE_UNCORRECTED
constexpr int since_driver_loaded = 0;   // NVML_VOLATILE_ECC

// Bits of nvmlClocksEventReason. The others, such as idle, do not throttle a loaded GPU.
constexpr std::array<std::pair<Count, const char*>, 6> throttle_bits{{{0x02, "clock setting"},
                                                                      {0x04, "power cap"},
                                                                      {0x08, "hardware slowdown"},
                                                                      {0x20, "thermal"},
                                                                      {0x40, "thermal"},
                                                                      {0x80, "power brake"}}};

class NvmlDevice {
 public:
  // Uses the UUID, because NVML's and CUDA's indices may differ. Throws Unsupported if not found.
  explicit NvmlDevice(const std::string& uuid) : library_("libnvidia-ml.so.1") {
    const std::string name = std::format("GPU-{}-{}-{}-{}-{}", uuid.substr(0, 8), uuid.substr(8, 4),
                                         uuid.substr(12, 4), uuid.substr(16, 4), uuid.substr(20));
    if (library_.find<int()>("nvmlInit_v2")() != 0 ||
        library_.find<int(const char*, void**)>("nvmlDeviceGetHandleByUUID")(name.c_str(),
                                                                             &handle_) != 0) {
      throw Unsupported("NVML does not know the device");
    }
  }

  SensorReading operator()() const {
    const auto read_value = [&](const char* property, auto... selectors) -> double {
      return query_property<unsigned>(property, selectors...).value_or(0);
    };
    SensorReading reading{
        .celsius = read_value("Temperature", die_sensor),
        .clock_mhz = read_value("ClockInfo", multiprocessor_clock),
        .memory_clock_mhz = read_value("ClockInfo", memory_clock),
        .link_width = query_property<unsigned>("CurrPcieLinkWidth").value_or(0),
        .corrected_errors = query_property<Count>("TotalEccErrors", corrected, since_driver_loaded),
        .uncorrected_errors =
            query_property<Count>("TotalEccErrors", uncorrected, since_driver_loaded)};
    if (const auto millijoules = query_property<Count>("TotalEnergyConsumption")) {
      reading.joules = static_cast<double>(*millijoules) / 1e3;
    } else {
      reading.watts = read_value("PowerUsage") / 1e3;  // before Volta
    }
    auto reasons = query_property<Count>("CurrentClocksEventReasons");
    reasons =
        reasons ? reasons : query_property<Count>("CurrentClocksThrottleReasons");  // older drivers
    for (const auto& [bit, name] : throttle_bits) {
      if ((reasons.value_or(0) & bit) != 0) {
        reading.throttles.insert(name);
      }
    }
    return reading;
  }

 private:
  template <typename Value, typename... Selectors>
  std::optional<Value> query_property(const std::string& property, Selectors... selectors) const {
    try {
      Value value = 0;
      auto* const call =
          library_.find<int(void*, Selectors..., Value*)>("nvmlDeviceGet" + property);
      return call(handle_, selectors..., &value) == 0 ? std::optional(value) : std::nullopt;
    } catch (const Unsupported&) {
      return std::nullopt;
    }
  }

  SharedObject library_;
  void* handle_ = nullptr;
};

}  // namespace

// A MIG instance's UUID is not found. That is intended: the card's power is not the instance's.
SensorReader open_nvml_sensors(const DeviceInfo& device) {
  try {
    return device.uuid.size() == 32 ? SensorReader(NvmlDevice(device.uuid)) : nullptr;
  } catch (const Unsupported&) {
    return nullptr;
  }
}

}  // namespace flopworth::backends
