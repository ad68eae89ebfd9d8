// What the SYCL support library and every kernel library share: one queue and its events.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <sycl/sycl.hpp>

namespace bench {

struct Session {
  std::optional<sycl::queue> queue;
  std::optional<sycl::event> first;
  std::optional<sycl::event> last;
  std::string text;

  // A timed region runs from the start of its first kernel to the end of its last.
  void note(const sycl::event& event) {
    if (!first) first = event;
    last = event;
  }

  // No exception may reach Rust. Returns the message of one, or null.
  template <class Action>
  const char* guard(Action action) noexcept {
    try {
      action();
      return nullptr;
    } catch (const std::exception& error) {
      text = error.what();
    } catch (...) {
      text = "an unknown exception";
    }
    return text.c_str();
  }
};

}  // namespace bench
