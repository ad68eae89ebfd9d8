// The C interface through which Rust uses a SYCL runtime: one device, its memory and its clock.

#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "session.hpp"

using bench::Session;

namespace {

bool runs_our_kernels([[maybe_unused]] const sycl::device& device) {
#if defined(__ACPP_ENABLE_CUDA_TARGET__)
  // Such a build also runs on the CPU, but in one thread.
  return device.get_backend() == sycl::backend::cuda;
#elif defined(__ACPP__)
  return device.AdaptiveCpp_has_compiled_kernels();
#else
  return device.has(sycl::aspect::usm_device_allocations) &&
         device.has(sycl::aspect::queue_profiling);
#endif
}

// GPUs come first. The implementation's own variables, such as ONEAPI_DEVICE_SELECTOR and
// ACPP_VISIBILITY_MASK, decide what is listed at all. One card can appear on two platforms, so
// devices are counted within the first.
sycl::device choose_device(std::size_t ordinal) {
  std::vector<sycl::device> devices;
  for (const auto type : {sycl::info::device_type::gpu, sycl::info::device_type::all}) {
    if (!devices.empty()) break;
    for (const auto& device : sycl::device::get_devices(type))
      if (runs_our_kernels(device) &&
          (devices.empty() || device.get_platform() == devices.front().get_platform()))
        devices.push_back(device);
  }
  if (devices.empty())
    throw std::runtime_error(
        "the SYCL runtime finds no device that runs these kernels. Check the device's driver, and "
        "ONEAPI_DEVICE_SELECTOR or ACPP_VISIBILITY_MASK if one is set");
  if (ordinal >= devices.size())
    throw std::runtime_error("the SYCL runtime has no device " + std::to_string(ordinal) +
                             "; its last is " + std::to_string(devices.size() - 1));
  return devices[ordinal];
}

sycl::property_list queue_properties() {
  namespace queue = sycl::property::queue;
#if defined(ACPP_EXT_COARSE_GRAINED_EVENTS)
  // Otherwise every kernel is followed by one more event, which only a wait for it alone needs.
  return {queue::in_order{}, queue::enable_profiling{}, queue::AdaptiveCpp_coarse_grained_events{}};
#else
  return {queue::in_order{}, queue::enable_profiling{}};
#endif
}

void rethrow_first(sycl::exception_list errors) {
  for (const auto& error : errors) std::rethrow_exception(error);
}

}  // namespace

extern "C" {

Session* bench_session() {
  return new Session;
}

// `description` gets one field on each line, in the order that `parse_description` reads them.
const char* bench_open(Session* session, std::size_t ordinal, const char** description) {
  return session->guard([&] {
    namespace info = sycl::info::device;
    const sycl::device device = choose_device(ordinal);
    session->queue.emplace(device, rethrow_first, queue_properties());
    session->text = device.get_info<info::name>() + "\n" + device.get_info<info::driver_version>();
    for (const std::uint64_t number :
         {std::uint64_t{device.is_gpu()}, std::uint64_t{device.get_info<info::max_compute_units>()},
          std::uint64_t{device.get_info<info::global_mem_size>()},
          std::uint64_t{device.get_info<info::global_mem_cache_size>()},
          std::uint64_t{device.get_info<info::max_clock_frequency>()}})
      session->text += "\n" + std::to_string(number);
    *description = session->text.c_str();
  });
}

const char* bench_allocate(Session* session, std::size_t bytes, void** address) {
  return session->guard([&] {
    // AdaptiveCpp's CPU back end takes only whole multiples of the alignment.
    constexpr std::size_t alignment = 256;
    const std::size_t padded = (bytes + alignment - 1) / alignment * alignment;
    *address = sycl::aligned_alloc_device(alignment, padded, *session->queue);
    if (!*address) throw std::runtime_error("cannot allocate " + std::to_string(bytes) + " bytes");
  });
}

const char* bench_free(Session* session, void* address) {
  return session->guard([&] { sycl::free(address, *session->queue); });
}

const char* bench_copy(Session* session, void* to, const void* from, std::size_t bytes) {
  return session->guard([&] { session->queue->memcpy(to, from, bytes).wait_and_throw(); });
}

const char* bench_queue_clear(Session* session, void* address, std::size_t bytes) {
  return session->guard([&] { session->queue->memset(address, 0, bytes); });
}

// Waits for the kernels since the last call. With `nanoseconds`, also gives the time they spanned.
const char* bench_finish(Session* session, std::uint64_t* nanoseconds) {
  return session->guard([&] {
    namespace profiling = sycl::info::event_profiling;
    const auto first = std::exchange(session->first, std::nullopt);
    const auto last = std::exchange(session->last, std::nullopt);
    session->queue->wait_and_throw();
    if (nanoseconds && first && last)
      *nanoseconds = last->get_profiling_info<profiling::command_end>() -
                     first->get_profiling_info<profiling::command_start>();
  });
}

}  // extern "C"
