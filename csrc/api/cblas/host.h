// A call on the host's memory. Each operand's `buffer.host` is the caller's pointer.
#pragma once

#include "api/classic/classic.h"

typedef clb_status (*clb_classic_runner)(clb_call *core, const clb_classic *call);

// Brings a described call's operands to the default device, runs it, and waits for its outputs.
clb_status clb_run_on_host_memory(clb_classic *call, clb_classic_runner run);
