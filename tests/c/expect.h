/* Checks for test programs in C. Each prints what failed, and counts it in `failures`. */
#ifndef TOPOMGR_TESTS_C_EXPECT_H
#define TOPOMGR_TESTS_C_EXPECT_H
#include "topomgr/c/topomgr.h"

#include <stdio.h>
#include <string.h>

static int failures;
#define EXPECT(condition)                                                                                    \
    failures += !(condition) && printf("line %d: %s (%s)\n", __LINE__, #condition, topomgr_last_error())
#define REFUSES(call, cause) ((call) == TOPOMGR_BAD_INPUT && strstr(topomgr_last_error(), cause) != NULL)
#endif
