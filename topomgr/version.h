#pragma once

/* The version of these headers. The build takes the project's version from here. */
#define TOPOMGR_VERSION_MAJOR 1
#define TOPOMGR_VERSION_MINOR 1
#define TOPOMGR_VERSION_PATCH 0
