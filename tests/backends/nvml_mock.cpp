// A mock of NVML with one GPU, and only the functions of a driver from before 2023.
#include <cstring>

namespace {

constexpr int not_supported = 3;
constexpr int not_found = 6;

int mock_device = 0;

template <typename T>
int return_value(const void* device, T* to, T value) {
  *to = value;
  return device == &mock_device ? 0 : not_found;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  *device = &mock_device;
  return std::strcmp(uuid, "GPU-00112233-4455-6677-8899-aabbccddeeff") == 0 ? 0 : not_found;
}

int nvmlDeviceGetTemperature(void* device, int /*sensor*/, unsigned* celsius) {
  return return_value(device, celsius, 71U);
}

int nvmlDeviceGetClockInfo(void* device, int clock, unsigned* megahertz) {
  return return_value(device, megahertz, 1000U + 100 * clock);
}

int nvmlDeviceGetCurrPcieLinkWidth(void* device, unsigned* lanes) {
  return return_value(device, lanes, 8U);
}

int nvmlDeviceGetTotalEccErrors(void* device, int type, int /*counter*/,
                                unsigned long long* count) {
  return type == 0 ? return_value(device, count, 5ULL) : not_supported;
}

int nvmlDeviceGetTotalEnergyConsumption(void* device, unsigned long long* millijoules) {
  return return_value(device, millijoules, 123'456'789'000ULL);
}

// Idle, power cap and thermal slowdown.
int nvmlDeviceGetCurrentClocksThrottleReasons(void* device, unsigned long long* reasons) {
  return return_value(device, reasons, 0x45ULL);
}
}
// NOLINTEND(readability-identifier-naming)
