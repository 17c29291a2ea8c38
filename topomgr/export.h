#pragma once
#include "topomgr/version.h"

/// Marks the public interface. Every other symbol is hidden.
#define TOPOMGR_API __attribute__((visibility("default")))
/// Hides a private member of a public class.
#define TOPOMGR_LOCAL __attribute__((visibility("hidden")))
