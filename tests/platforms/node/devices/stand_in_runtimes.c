/* Stands in for CUDA, NVML, HSA and OpenCL. Each shows the devices in its variable (STAND_IN_CUDA and so on):
 * PCI addresses, separated by commas. For OpenCL, "phi" is an Intel accelerator without an address. An
 * address followed by "+" has two MIG slices in NVML, and one followed by "=" has two NVLinks to a switch. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)

struct Entry {
    unsigned domain, bus, device, function;
    char mark;
};

/* Null past the end. */
static const char* text_of(const char* variable, uintptr_t index) {
    const char* text = getenv(variable);
    for (; text != NULL && index > 0; --index) {
        text = strchr(text, ',') != NULL ? strchr(text, ',') + 1 : NULL;
    }
    return text != NULL && *text != '\0' ? text : NULL;
}

static unsigned count_of(const char* variable) {
    unsigned count = 0;
    while (text_of(variable, count) != NULL) {
        ++count;
    }
    return count;
}

static struct Entry entry_of(const char* variable, uintptr_t index) {
    struct Entry entry = {0};
    sscanf(text_of(variable, index), "%x:%x:%x.%x%c", &entry.domain, &entry.bus, &entry.device,
           &entry.function, &entry.mark);
    return entry;
}

int cuInit(unsigned flags) {
    return getenv("STAND_IN_CUDA") != NULL ? (int)flags : 803;
}

int cuDeviceGetCount(int* count) {
    *count = (int)count_of("STAND_IN_CUDA");
    return 0;
}

int cuDeviceGet(int* device, int ordinal) {
    *device = ordinal;
    return 0;
}

int cuDeviceGetPCIBusId(char* text, int room, int device) {
    const struct Entry at = entry_of("STAND_IN_CUDA", device);
    return snprintf(text, room, "%04X:%02X:%02X.%X", at.domain, at.bus, at.device, at.function) < 0;
}

/* The rest of CUDA is for the probe. A thread plays the resident kernel. With STAND_IN_DISPLAY, the
 * device has a watchdog (attribute 17) and cannot map host memory (19). Its compute capability (75) is 9. */
#define SUCCEEDS(function)                                                                                   \
    int function(void) {                                                                                     \
        return 0;                                                                                            \
    }
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuModuleLoadData)
SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuMemHostRegister_v2)

int cuDeviceGetAttribute(int* value, int attribute) {
    const int drives_display = getenv("STAND_IN_DISPLAY") != NULL;
    *value = attribute == 17 ? drives_display : attribute == 19 ? !drives_display : 9;
    return 0;
}

int cuMemHostGetDevicePointer_v2(void** on_device, void* on_host) {
    *on_device = on_host;
    return 0;
}

static void* answer_requests(void* memory) {
    atomic_uint* flags = memory;
    for (unsigned request = 0; request != UINT32_MAX; request = flags[0]) {
        flags[32] = request;
        sched_yield();
    }
    return NULL;
}

static pthread_t kernel;
static int is_resident;

int cuLaunchKernel(void* function, int x, int y, int z, int block_x, int block_y, int block_z, int shared,
                   void* stream, void*** arguments) {
    if (function != stream || x * y * z * block_x * block_y * block_z != 1 || shared != 0) {
        return 1;
    }
    is_resident = arguments != NULL;
    return is_resident ? pthread_create(&kernel, NULL, answer_requests, *arguments[0]) : 0;
}

int cuCtxSynchronize(void) {
    return is_resident ? pthread_join(kernel, NULL) : 0;
}

/* A handle is a card's index, plus 100 for its first slice and 200 for its second. */
static struct Entry card_of(uintptr_t handle) {
    return entry_of("STAND_IN_NVML", handle % 100);
}

int nvmlInit_v2(void) {
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
    *count = count_of("STAND_IN_NVML");
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, uintptr_t* handle) {
    *handle = index;
    return 0;
}

int nvmlDeviceGetPciInfo_v3(uintptr_t handle, char* info) {
    const struct Entry at = card_of(handle);
    return snprintf(info + 36, 32, "%08X:%02X:%02X.0", at.domain, at.bus, at.device) < 0;
}

int nvmlDeviceGetUUID(uintptr_t handle, char* text, unsigned room) {
    const char* prefix = handle < 100 ? "GPU-cccc" : handle < 200 ? "MIG-aaaa" : "MIG-bbbb";
    return snprintf(text, room, "%s%02x", prefix, card_of(handle).bus) < 0;
}

int nvmlDeviceGetMigMode(uintptr_t handle, unsigned* enabled, unsigned* pending) {
    *enabled = *pending = card_of(handle).mark == '+';
    return 0;
}

int nvmlDeviceGetMaxMigDeviceCount(uintptr_t handle, unsigned* count) {
    *count = handle < 100 ? 7 : 0;
    return 0;
}

int nvmlDeviceGetMigDeviceHandleByIndex(uintptr_t handle, unsigned index, uintptr_t* slice) {
    *slice = handle + (uintptr_t)100 * (index + 1);
    return index >= 2;
}

int nvmlDeviceGetGpuInstanceId(uintptr_t handle, unsigned* id) {
    *id = handle / 100;
    return 0;
}

int nvmlDeviceGetNvLinkState(uintptr_t handle, unsigned link, unsigned* active) {
    *active = card_of(handle).mark == '=' && link < 2;
    return 0;
}

int nvmlDeviceGetNvLinkRemoteDeviceType(uintptr_t handle, unsigned link, unsigned* type) {
    *type = 2;
    return handle >= 100 || link >= 2;
}

int hsa_init(void) {
    return 0;
}

/* Agent 0 is the CPU. */
int hsa_iterate_agents(int (*visit)(uint64_t, void*), void* data) {
    for (unsigned agent = 0; agent <= count_of("STAND_IN_HSA"); ++agent) {
        visit(agent, data);
    }
    return 0;
}

int hsa_agent_get_info(uint64_t agent, int info, uint32_t* value) {
    if (info == 17) {
        *value = agent > 0;
    } else if (info == 0xA006 || info == 0xA00F) {
        const struct Entry at = entry_of("STAND_IN_HSA", agent - 1);
        *value = info == 0xA00F ? at.domain : at.bus << 8 | at.device << 3 | at.function;
    }
    return 0;
}

static int list(unsigned count, unsigned room, uintptr_t* handles, unsigned* count_out) {
    for (unsigned index = 0; index < room; ++index) {
        handles[index] = index;
    }
    if (count_out != NULL) {
        *count_out = count;
    }
    return 0;
}

int clGetPlatformIDs(unsigned room, uintptr_t* platforms, unsigned* count) {
    return list(1, room, platforms, count);
}

int clGetDeviceIDs(uintptr_t platform, uint64_t types, unsigned room, uintptr_t* devices, unsigned* count) {
    return list(platform == 0 && (types & 8) != 0 ? count_of("STAND_IN_OPENCL") : 0, room, devices, count);
}

int clGetDeviceInfo(uintptr_t device, unsigned query, size_t room, void* value, const size_t* size) {
    const struct Entry at = entry_of("STAND_IN_OPENCL", device);
    if (query == 0x1000) {
        *(uint64_t*)value = 8;
    } else if (query == 0x1001) {
        *(uint32_t*)value = 0x8086;
    } else if (query == 0x410F && at.bus != 0 && room == 16 && size == NULL) {
        memcpy(value, &at, room);
    } else {
        return -30;
    }
    return 0;
}

#pragma GCC visibility pop
