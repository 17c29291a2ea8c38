/* Start-up through PMIx, from C. topomgr/pmix/start_up.hpp gives the full contract. */
#ifndef TOPOMGR_PMIX_TOPOMGR_PMIX_H
#define TOPOMGR_PMIX_TOPOMGR_PMIX_H
#include "topomgr/c/topomgr.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Collective: the live job, and the caller's rank in it. */
TOPOMGR_API topomgr_status topomgr_pmix_start_up(const topomgr_options* options, topomgr_job** job,
                                                 int* rank);

#ifdef __cplusplus
}
#endif
#endif
