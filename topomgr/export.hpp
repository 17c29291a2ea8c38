#pragma once
#include "topomgr/export.h"

#if __cplusplus < 202002L
#error "topomgr's C++ headers need C++20: compile with -std=c++20, or use <topomgr/c/topomgr.h>"
#endif
