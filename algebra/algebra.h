#pragma once

#include "graft/rules/module.h"
