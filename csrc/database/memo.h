// Recent choices, so that a repeated call does not search the database.
#pragma once

#include "problem/family.h"

// Changes whenever a choice may have.
uint64_t clb_memo_era(void);

// Guards all the state of this folder. The functions below need it.
extern clb_mutex clb_database_lock;

bool clb_memo_find(const clb_device *device, const clb_problem *problem, clb_choice *choice);
void clb_memo_keep(const clb_device *device, const clb_problem *problem, const clb_choice *choice);
void clb_memo_clear(void);
