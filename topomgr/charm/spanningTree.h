/* Charm++ declares its spanning trees under this name. */
#include "TopoManager.h"
