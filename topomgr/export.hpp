#pragma once

/// Marks the public interface. Every other symbol is hidden.
#define TOPOMGR_API __attribute__((visibility("default")))
