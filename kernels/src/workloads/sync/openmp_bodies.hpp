// The baseline and test bodies of the OpenMP tests, by the names of `Primitive` in `catalogue.rs`.
#pragma once

#include <cstddef>
#include <cstring>

#include "cells.hpp"

// What one thread works on.
template <class T>
struct Thread {
  T* first;
  T* second;
  T operand;
  // Zero, which the compiler cannot know.
  unsigned zero;
  T result = 0;
  T old = 0;

  // With `Dependent`, an address that is known only once the last value has arrived.
  template <bool Dependent>
  T* next_cell() const {
    unsigned bits;
    std::memcpy(&bits, &old, sizeof bits);
    return Dependent ? first + (bits & zero) : first;
  }
};

// A baseline of one call, and a test of two.
template <class Primitive>
struct OnceOrTwice {
  template <bool IsTest, class T>
  static void body(Thread<T>& thread) {
    Primitive::call(thread);
    if constexpr (IsTest) Primitive::call(thread);
  }
};

struct Barrier : OnceOrTwice<Barrier> {
  template <class T>
  static void call(Thread<T>& thread) {
#pragma omp barrier
    thread.result += 1;
  }
};

struct AtomicUpdate : OnceOrTwice<AtomicUpdate> {
  template <class T>
  static void call(Thread<T>& thread) {
#pragma omp atomic update
    *thread.first += thread.operand;
  }
};

template <bool Dependent>
struct AtomicCapture : OnceOrTwice<AtomicCapture<Dependent>> {
  template <class T>
  static void call(Thread<T>& thread) {
    T* cell = thread.template next_cell<Dependent>();
#pragma omp atomic capture
    thread.old = (*cell)++;
    thread.result = thread.old;
  }
};

struct CriticalAdd : OnceOrTwice<CriticalAdd> {
  template <class T>
  static void call(Thread<T>& thread) {
#pragma omp critical
    *thread.first += thread.operand;
  }
};

// Plain accesses below are volatile, or a baseline could lose them while its test kept them.

template <bool Dependent>
struct AtomicRead {
  template <bool IsTest, class T>
  static void body(Thread<T>& thread) {
    T* cell = thread.template next_cell<Dependent>();
    if constexpr (IsTest) {
#pragma omp atomic read
      thread.old = *cell;
    } else {
      thread.old = *static_cast<volatile T*>(cell);
    }
    thread.result += thread.old;
  }
};

struct AtomicWrite {
  template <bool IsTest, class T>
  static void body(Thread<T>& thread) {
    store(thread.first, thread.operand);
    if constexpr (IsTest) store(thread.second, thread.operand);
  }

  template <class T>
  static void store(volatile T* cell, T value) {
#pragma omp atomic write
    *cell = value;
  }
};

struct Flush {
  template <bool IsTest, class T>
  static void body(Thread<T>& thread) {
    add(thread.first, thread.operand);
    if constexpr (IsTest) {
#pragma omp flush
    }
    add(thread.second, thread.operand);
  }

  template <class T>
  static void add(volatile T* cell, T value) {
    *cell = *cell + value;
  }
};
