// Prints the hop-bytes of the README's halo exchange in the launcher's order, in C++11.
#include "TopoManager.h"

#include <cstdio>

int main() {
    const TopoManager manager;
    const int tasks = 16 * 8 * 8, strides[] = {1, 8, 64, tasks};
    int hops = 0;
    for (int task = 0; task < tasks; ++task) {
        for (int axis = 0; axis < 3; ++axis) {
            const int period = strides[axis + 1];
            hops += manager.getHopsBetweenRanks(task, task - task % period + (task + strides[axis]) % period);
        }
    }
    std::printf("%d\n", hops);
}
